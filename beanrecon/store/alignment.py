"""Adding entries to a file, and taking them out, in that file's own layout.

`bean-format` puts every number of a file in one column, which it takes from the longest account and the
longest number. So a file that it would leave as it is gets realigned when either changes. In any other file,
no line is touched, and new entries take the commonest column of its last entries.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import cast

from beancount.scripts.format import align_beancount

from beanrecon.store.disk import FileBatch, separator

_align = cast("Callable[..., str]", align_beancount)
# What stands before a number that bean-format aligns, and the number.
_AMOUNT = re.compile(r'^([ \t]+[^\s;":]+:[^\s"]+|\d[^";\n]*?)[ \t]+([-+]?\d[\d,]*\.?\d*) +(?=[A-Z])', re.M)
_POSTING_INDENT = re.compile(r'^([ \t]+)[^\sa-z;":]+?[^\s;":]*:[^\s"]', re.M)
_STRING_OVER_LINES = re.compile(r'^[^";\n]*(?:"(?:[^"\\\n]|\\.)*"[^";\n]*)*"(?:[^"\\\n]|\\.)*$', re.M)
_END = 1 << 16  # characters: so much of a file's end shows its layout


def add_entries(batch: FileBatch, path: Path, text: str) -> None:
    """Append entries, which are indented by two spaces, to a file."""
    old = _decoded(batch.read(path))
    end = _end_of(old)
    if indents := Counter(_POSTING_INDENT.findall(end)):
        indent = indents.most_common(1)[0][0]
        text = re.sub(r"^(?:  )+", lambda found: indent * (len(found[0]) // 2), text, flags=re.M)
    amounts = list(_AMOUNT.finditer(end))
    if not amounts:
        batch.append(path, _align(text))
        return
    if _is_wider(text, old) and _is_formatted(old):
        _rewrite(batch, path, _align(old + separator(old.encode(errors="surrogateescape")) + text))
        return
    column = Counter(len(found[0]) + 1 for found in amounts).most_common(1)[0][0]
    batch.append(path, _align(text, currency_column=column))


def remove_entries(batch: FileBatch, path: Path, first_lines: Iterable[int], *, keep_gaps: bool) -> None:
    """Take the directives that start on these lines out of a file.

    With `keep_gaps` the empty lines around them stay, so that git sees no conflict with another branch's
    change to the next entry.
    """
    old = _decoded(batch.read(path))
    lines, removed = batch.read(path).split(b"\n"), []
    for number in sorted(set(first_lines), reverse=True):
        end = number
        while end < len(lines) and lines[end][:1] in (b" ", b"\t") and lines[end].strip():
            end += 1
        removed += lines[number - 1 : end]
        if keep_gaps:
            del lines[number - 1 : end]
            continue
        blank_after = end < len(lines) - 1 and not lines[end].strip()
        is_last = end == len(lines) - 1 and not lines[end]
        blank_before = is_last and number > 1 and not lines[number - 2].strip()
        del lines[number - 1 - blank_before : end + blank_after]
    new = _decoded(b"\n".join(lines))
    if _is_wider(_decoded(b"\n".join(removed)), new) and _is_formatted(old):
        _rewrite(batch, path, _align(new))
    else:
        batch.replace(path, b"\n".join(lines))


def _end_of(text: str) -> str:
    """The last lines of a text, or all of it if those have no posting with an amount."""
    end = text[text.find("\n", len(text) - _END) + 1 :] if len(text) > _END else text
    return end if _AMOUNT.search(end) and _POSTING_INDENT.search(end) else text


def _is_wider(entries: str, text: str) -> bool:
    """Whether some entries have a longer account or number than any in a text. Its end mostly tells."""
    before, number = _widths(entries)
    widths = map(_widths, (_end_of(text), text))
    return all(
        before > longest_before or number > longest_number for longest_before, longest_number in widths
    )


def _widths(text: str) -> tuple[int, int]:
    """The lengths of the longest text before a number, and of the longest number."""
    lengths = [(len(before), len(number)) for before, number in _AMOUNT.findall(text)] or [(0, 0)]
    return max(before for before, _ in lengths), max(number for _, number in lengths)


def _is_formatted(text: str) -> bool:
    """Whether bean-format leaves the text as it is, and realigning can't change what a string says."""
    return not _STRING_OVER_LINES.search(text) and _align(text) == text


def _decoded(content: bytes) -> str:
    return content.decode(errors="surrogateescape").replace("\r\n", "\n")


def _rewrite(batch: FileBatch, path: Path, text: str) -> None:
    newline = "\r\n" if b"\r\n" in batch.read(path) else "\n"
    batch.replace(path, text.replace("\n", newline).encode(errors="surrogateescape"))
