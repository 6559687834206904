"""The board and the bounded loop: a thin layer on checks, gates, the inbox and the record.

`model` holds an item and the table of moves, `board` stores them, and `moving` and `forcing` are what a person does.
`queue` takes items in turn. Each is a `job`, which `loop` takes through `planning`, `building`, `review` and
`integration`.
"""
