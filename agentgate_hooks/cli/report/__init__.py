"""The record for other readers: `rows` puts entries in words, and each format has a module with a `render`."""
