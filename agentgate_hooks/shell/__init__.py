"""Read shell text without running any of it. The entry points, cheapest first:

rough.words_of, rough.names_in    the words of any text, however long or broken
read_only.only_reads              whether a line is known to change no file
executed.executed_files           the project's files that a line executes
fast_split.plain_commands         the exact commands of the simplest lines
final_folder.final_folder         where a line leaves the shell
reader.Reader                     every command of any line, with its folder and conditions

Only the reader needs tree-sitter or `re`.
"""

MAX_TEXT = 4 * 2**20
"""The longest line that is read, in characters."""
