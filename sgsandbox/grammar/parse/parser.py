"""From YAML text to nodes, within the limits, with a remedy for the usual slips."""

import contextlib
import re
from collections.abc import Iterator

import yaml

from sgsandbox.grammar import limits
from sgsandbox.grammar.parse.nodes import Node, TextRange
from sgsandbox.grammar.problems import GrammarError, Location, ProblemCode, Report, quote

_BARE_COLOR = re.compile(
    r"""(?:colou?r|base|inherit|ramp|palette|ground|sky|sun)\s*:[^#\n]{0,200}?(?<!["'])(\#(?:[0-9a-f]{3}){1,2})\s*(?:[,\]}#]|$)""",
    re.IGNORECASE,
)
_COLOR_AHEAD = re.compile(r"[ \t]*(#(?:[0-9a-fA-F]{3}){1,2})[ \t]*(?:#|\r|\n|$)")
# Without its bar, YAML would take a map's rows that begin with a rock for comments.
_BARLESS_MAP = re.compile(r"^( *)map: *\n(?:\1 +[^\s:#\"'-][^:\n]*\n)*+\1 +#(?:[^\s:]{2,}|(?: \S)++) *$", re.MULTILINE)


def decode(content: bytes, file: str) -> str:
    try:
        return str(yaml.reader.Reader(content).buffer)[:-1].removeprefix("\ufeff")
    except yaml.reader.ReaderError as error:
        before = content[: error.position].replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        location = Location(file, before.count(b"\n") + 1, len(before) - before.rfind(b"\n"))
        remedy = "Save the grammar with the encoding UTF-8. For a picture, mesh or saved world, Python has World.open."
        raise Report().fatal(location, f"this is not plain text in UTF-8. {remedy}", ProblemCode.SYNTAX) from error


def with_plain_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _ends(event: yaml.Event) -> tuple[int, int]:
    assert event.start_mark and event.end_mark
    return event.start_mark.index, event.end_mark.index


def _color_remedy(color: str) -> str:
    return f'YAML takes {color} for a comment. Put it in quotes: "{color}".'


class Parser:
    """Reads the files of one grammar, which share one allowance of values."""

    def __init__(self, report: Report) -> None:
        self._report = report
        self._values = 0

    def parse(self, text: str, file: str) -> Node:
        self._file = file
        if barless := _BARLESS_MAP.search(with_plain_line_ends(text)):
            location = Location(file, barless.string.count("\n", 0, barless.start()) + 1, len(barless[1]) + 1)
            raise self._report.fatal(
                location, 'rows that begin with # would be lost as comments. Write "map: |".', ProblemCode.SYNTAX
            )
        try:
            return self._document(text)
        except yaml.MarkedYAMLError as error:
            failure = error
        # YAML points at where it gave up, which is seldom where the slip is.
        mended = self._report_slips(text) if len(text) <= limits.FILE_BYTES else None
        if mended is None:
            raise self._explain(failure) from failure
        for tab in (2, 4, 8) if "\t" in mended else (2,):  # to find the file's other problems as well
            with contextlib.suppress(yaml.MarkedYAMLError):
                return self._document(mended.expandtabs(tab))
        raise GrammarError(self._report.errors) from failure

    def _document(self, text: str) -> Node:
        self._text = text
        self._anchors: dict[str, tuple[Node, int, int]] = {}
        self._deepest = 0
        self._events: Iterator[yaml.Event] = yaml.parse(text, Loader=yaml.CSafeLoader)
        root = Node("", Location(self._file, 1, 1))
        try:
            for event in self._events:
                if isinstance(event, yaml.NodeEvent):
                    document = self._node(event, 0)
                    if not root.blank and not document.blank:
                        raise self._report.fatal(
                            document.location,
                            "a second document starts here. Remove the '---' above it.",
                            ProblemCode.SYNTAX,
                        )
                    root = root if document.blank else document
        except (yaml.reader.ReaderError, UnicodeError) as error:
            raise self._report.fatal(
                Location(self._file),
                "the text has a control character. Remove it, or type the line again.",
                ProblemCode.SYNTAX,
            ) from error
        return root

    def _location(self, mark: yaml.Mark | None) -> Location:
        return Location(self._file, mark.line + 1, mark.column + 1) if mark else Location(self._file, 1, 1)

    def _spend(self, values: int, depth: int, location: Location) -> None:
        self._values += values
        self._deepest = max(self._deepest, depth)
        if self._values > limits.VALUES:
            raise self._report.fatal(
                location,
                f"the grammar has more than {limits.VALUES:,} values, counting every use of an alias. "
                "Use count, grid or extends in place of copies.",
                ProblemCode.TOO_LARGE,
            )
        if depth > limits.NESTING:
            raise self._report.fatal(
                location, f"this is nested over {limits.NESTING} levels deep. Flatten it.", ProblemCode.TOO_LARGE
            )

    def _node(self, event: yaml.Event, depth: int) -> Node:
        assert isinstance(event, yaml.NodeEvent)
        location = self._location(event.start_mark)  # type: ignore[arg-type]
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise self._report.fatal(
                    location,
                    f"*{event.anchor} refers to nothing. Define &{event.anchor} in full above it.",
                    ProblemCode.SYNTAX,
                )
            node, values, height = self._anchors[event.anchor]
            self._spend(values, depth + height, location)
            return Node(node.value, node.location, extent=TextRange(*_ends(event), "whole"))
        values_before, deepest_before = self._values, self._deepest
        self._deepest = 0
        self._spend(1, depth, location)
        tag = getattr(event, "tag", None)
        if tag and not re.fullmatch(r"tag:yaml\.org,2002:(str|int|float|bool|null|seq|map|merge)", tag):
            self._report.error(
                location, f"a grammar is plain data and has no tags. Remove {quote(tag)}.", ProblemCode.SYNTAX
            )
        if isinstance(event, yaml.ScalarEvent):
            node = self._scalar(event, location)
            node.extent = TextRange(*_ends(event), "whole")
        else:
            assert isinstance(event, yaml.CollectionStartEvent)
            children, end = self._children(event, depth)
            extent = TextRange(_ends(event)[0], end, "flow" if event.flow_style else "block")
            is_list = isinstance(event, yaml.SequenceStartEvent)
            node = Node(children if is_list else self._entries(children), location, extent=extent)
        if event.anchor:
            self._anchors[event.anchor] = node, self._values - values_before, self._deepest - depth
        self._deepest = max(self._deepest, deepest_before)
        return node

    def _scalar(self, event: yaml.ScalarEvent, location: Location) -> Node:
        if not event.value and not event.style and event.end_mark:
            color = _COLOR_AHEAD.match(self._text, event.end_mark.index)
            if color:
                column = location.column + color.start(1) - color.start()
                self._report.error(location._replace(column=column), _color_remedy(color[1]), ProblemCode.SYNTAX)
                return Node(color[1], location)
        return Node(event.value, location)

    def _children(self, start: yaml.CollectionStartEvent, depth: int) -> tuple[list[Node], int]:
        """With the end of the collection: its bracket, or else its last child and not the comments after that."""
        children: list[Node] = []
        open_brackets = end = 0
        for event in self._events:
            if isinstance(event, yaml.CollectionEndEvent):
                end = _ends(event)[1] if start.flow_style else end
                break
            node = self._node(event, depth + 1)
            end = node.extent.end if node.extent else end
            if not open_brackets and "(" not in node.value:  # by far the most common, so it goes first
                children.append(node)
                continue
            bare = start.flow_style and isinstance(event, yaml.ScalarEvent) and not event.style
            if bare and open_brackets > 0:
                # Between braces YAML cuts `random(1, 2)` at its comma. Join the pieces again.
                first = children[-1]
                extent = first.extent and first.extent._replace(end=end)
                children[-1] = Node(f"{first.text}, {node.text}", first.location, extent=extent)
                if isinstance(start, yaml.MappingStartEvent):
                    self._node(next(self._events), depth + 1)
            else:
                children.append(node)
                open_brackets = 0
            is_key = isinstance(start, yaml.MappingStartEvent) and len(children) % 2 == 1
            if bare and not is_key and len(children[-1].text) <= limits.FORMULA_LENGTH:
                open_brackets += node.text.count("(") - node.text.count(")")
            else:
                open_brackets = 0
        return children, end

    def _entries(self, children: list[Node]) -> dict[str, Node]:
        entries: dict[str, Node] = {}
        for key, node in zip(children[::2], children[1::2], strict=True):
            if not isinstance(key.value, str):
                self._report.error(
                    key.location, "a key is a single word or name. Remove the brackets.", ProblemCode.SYNTAX
                )
            elif key.value == "<<":
                self._merge(node, entries)
            elif key.value in entries and not entries[key.value].merged:
                first = entries[key.value].key_location or key.location
                self._report.error(key.location, duplicate_remedy(key.value, first), ProblemCode.SYNTAX)
            else:
                entries[key.value] = node.under(key)
        return entries

    def _merge(self, sources: Node, entries: dict[str, Node]) -> None:
        for source in sources.items or [sources]:
            if not isinstance(source.value, dict):
                self._report.error(
                    sources.location, "<< copies settings. Give it an alias, as in <<: *base.", ProblemCode.SYNTAX
                )
            for key, node in source.entries.items():
                entries.setdefault(key, Node(node.value, node.location, node.key_location, merged=True))

    def _report_slips(self, text: str) -> str | None:
        """Reports tabs and bare colours. If there are any, returns the text without those colours."""
        lines, found = with_plain_line_ends(text).split("\n"), False
        for number, line in enumerate(lines):
            indent = line[: len(line) - len(line.lstrip(" \t-"))]
            if "\t" in indent and line.strip():
                found, location = True, Location(self._file, number + 1, indent.index("\t") + 1)
                self._report.error(
                    location, "this line is indented with a tab. Use spaces instead of tabs.", ProblemCode.SYNTAX
                )
            while "#" in line and (color := _BARE_COLOR.search(line[:1000])):
                found, location = True, Location(self._file, number + 1, color.start(1) + 1)
                self._report.error(location, _color_remedy(color[1]), ProblemCode.SYNTAX)
                line = lines[number] = line[: color.start(1)] + "red".ljust(len(color[1])) + line[color.end(1) :]
        return "\n".join(lines) if found else None

    def _line_of(self, error: yaml.MarkedYAMLError) -> str:
        lines = with_plain_line_ends(self._text).split("\n")
        return "".join(lines[error.problem_mark.line :][:1]) if error.problem_mark else ""

    def _explain(self, error: yaml.MarkedYAMLError) -> GrammarError:
        remedy = "Check the indentation, and that a space follows each colon."
        if "\xa0" in self._text or self._text.lstrip().startswith("```"):
            remedy = "It looks pasted from a page: remove any ``` lines, and type its no-break spaces as plain ones."
        elif "flow" in str(error.context) and re.search(r"\(\s*\[|=\s*\[", self._line_of(error)):
            remedy = "Between braces, a formula that has [ or ] in it needs quotes."
        elif error.context_mark and error.context and re.search("flow|quoted", error.context):
            remedy = f"Check that the bracket or quote on line {error.context_mark.line + 1} is closed."
        elif "mapping values" in str(error.problem):
            remedy += " Text that contains a colon needs quotes."
        return self._report.fatal(
            self._location(error.problem_mark),
            f"this is not valid YAML ({error.problem}). {remedy}",
            ProblemCode.SYNTAX,
        )


def duplicate_remedy(key: str, first: Location) -> str:
    return f"duplicate key {quote(key)}: it is already given on line {first.line}. Remove or rename one."
