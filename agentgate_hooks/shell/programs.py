"""What is known about ordinary programs."""


def names(text: str) -> frozenset[str]:
    """Return the words of a text as a set, so that a long table needs no quotes around each."""
    return frozenset(text.split())


READ_ONLY = names(
    """: [ [[ ack ag basename cat cd cmp column comm cut date df diff dirname du echo egrep exit export false fgrep file
    grep head help hexdump id jq less ls man md5sum more nl od popd printenv printf ps pushd pwd readlink realpath rev
    rg seq set sha1sum sha256sum shasum sleep stat strings tac tail test tldr tr tree true type uname wc whatis whereis
    which whoami"""
)
"""They change no file, unless their output is redirected."""

INTERPRETERS = names("awk bun deno gawk lua mawk node nodejs perl php pypy python ruby tsx")
"""Each may have a version after its name, as in `python3.12`."""

INERT = READ_ONLY | names(
    """apk apt apt-get awk brew cp curl dnf gh glab ln mkdir mv pacman pgrep pip pytest rm sed sort ssh tee touch uniq
    wget yum"""
)
"""They run none of their arguments on this machine."""
