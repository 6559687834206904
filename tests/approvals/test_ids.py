import json
import os
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentgate_hooks.approvals import content, ids, references, statement

PATHS = st.text(st.characters(codec="utf-8", exclude_characters="\0"), min_size=1, max_size=4)
FILES = st.dictionaries(PATHS, st.sampled_from(["a", "b", "a\nb", ""]), max_size=3)


@given(FILES, FILES)
def test_two_sets_of_files_share_an_id_only_if_they_are_the_same(one, other):
    assert (ids.of_files("change", one) == ids.of_files("change", dict(reversed(other.items())))) == (one == other)
    assert ids.of_files("change", one) != ids.of_files("content", one)


def test_the_change_id_is_the_one_that_the_manual_describes(folder):
    by_hand = folder.sh(
        r"printf 'agentgate change 1\0a\0absent -> 100644 0a\0b\0absent -> 100755 0b\0' | shasum -a 256"
    )
    assert ids.of_files("change", {"b": "absent -> 100755 0b", "a": "absent -> 100644 0a"}) == by_hand.split()[0]


@pytest.mark.parametrize(
    ("page", "text"),
    [
        ("index.html", "<IMG SRC=lib/x.js>"),
        ("index.html", '<img srcset="a.png 1x,lib/x.js 2x">'),
        ("index.html", '<a href=" lib/&#120;.js?v=1#top ">'),
        ("index.html", '<video poster="lib/%78.js">'),
        ("index.html", '<script src="/lib/x.js"></script>'),
        ("index.html", '<base href="lib/"><img src="x.js">'),
        ("index.html", '<p style="background: URL( lib/x.js )">'),
        ("index.html", "<style>@import 'lib/x.js';</style>"),
        ("index.html", '<script type=module>import "./lib/x.js"'),
        ("index.html", '<script type=importmap>{"imports": {"x": "./lib/x.js"}}</script>'),
        ("index.html", '<iframe srcdoc="<img src=lib/x.js>">'),
        ("index.html", '<!--><img src="lib/x.js"><!-- -->'),
        ("index.html", '<![foo]><img src="lib\\x.js">'),
        ("index.html", '<meta http-equiv=refresh content="0; URL=lib/x.js">'),
        ("a.svg", '<svg><use xlink:href="lib/x.js#icon"/></svg>'),
        ("a.CSS", 'a { b: url("lib/\\78 .js") }'),
        ("a.css", 'a { b: image-set("no.png" 1x, "lib/x.js" 2x) }'),
        ("a.md", '![alt [nested]](lib/x.js "title")'),
        ("a.md", "[a](<lib/x.js>)"),
        ("a.md", "[a][b]\r\n\r\n[b]:\r\n  lib/x.js\r\n"),
        ("a.md", "`<script>` and <img\nsrc='lib/x.js'>"),
        ("a.js", "import {\n a } from /* c */ './lib/x'"),
        ("a.mjs", "export*from'./lib/\\x78.js'"),
        ("a.ts", "await import(`./lib/x.js`)"),
        ("a.cjs", "require('./lib/x')"),
        ("a.js", "new URL('lib/x.js', import.meta.url)"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_references_are_followed(folder, page, text, encoding):
    folder.write(f"site/{page}", text.encode(encoding))
    folder.write("site/lib/x.js", "import '../deep.json'")
    folder.write("site/deep.json", "{}")
    assert content.describe(str(folder.path), [f"site/{page}"])["site/deep.json"].startswith("100644 ")


def test_what_is_not_local_is_left_out_and_what_is_missing_is_not(folder):
    links = ("https://example.com/a", "//cdn/b", "data:x", "mailto:a@b", "#top", "index.html", "gone.png", "%00")
    folder.write("index.html", "".join(f'<a href="{link}">' for link in links) + "<script>import 'react'</script>")
    files = content.describe(str(folder.path), ["index.html"])
    assert (list(files), files["gone.png"]) == (["index.html", "%00", "gone.png"], "absent")


def test_folders_patterns_links_and_pipes(folder):
    folder.sh("""
        mkdir -p film/deep real .agentgate/evidence; echo a > film/deep/a; echo '[b](b.txt)' > real/page.md
        echo b > real/b.txt; ln -s ../real/page.md film/link.md; ln -s .. film/deep/loop; mkfifo film/pipe
        echo {} > .agentgate/evidence/x.json; echo c > c.srt
    """)
    files = content.describe(root := str(folder.path), ["film", "*.srt", ".agentgate"])
    assert set(files) == {"film/deep/a", "film/link.md", "film/pipe", "real/b.txt", "c.srt", ".agentgate"}
    os.utime(folder.path / "c.srt", (0, 0))
    assert content.describe(root, ["film", "*.srt", ".agentgate"]) == files


@pytest.mark.parametrize("unit", ["<a ", '<a "', "](", "[", "url(", 'url("', "import ", "import /*", "<!--", " ", "<"])
@pytest.mark.parametrize("name", ["a.md", "a.html", "a.css", "a.js"])
def test_no_text_makes_the_search_slow(name, unit):
    began = time.process_time()
    references.find(name, unit.encode() * (60_000 // len(unit)))
    assert time.process_time() - began < 1.5


JSON = st.recursive(
    st.none() | st.integers() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=4,
)


@given(st.sampled_from([*statement.Statement._fields]), JSON)
def test_any_value_in_any_field_is_read_or_refused_in_words(field, value):
    said = statement.Statement("change", "gate", "ab", "ana", "approve", "2030-01-01T00:00:00Z")
    document = said.document()
    (document["subject"][0] if field in ("name", "hash") else document["predicate"])[field] = value
    with pytest.raises(ValueError, match=r"^(it|its|a time) "):
        statement.parse(json.dumps({"version": 1, "statement": document, "signature": "x"}).encode())
