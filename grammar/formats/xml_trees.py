"""This module parses XML into elements that know their place. It refuses entities and outside references."""

from dataclasses import dataclass, field
from xml.parsers.expat import ErrorString, ExpatError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser, ParseError

from plg.grammar.source import Source, TooLarge
from plg.semantics import limits
from plg.semantics.errors import InputError, Span


@dataclass(eq=False, slots=True)
class Element:
    tag: str  # without its namespace
    attributes: dict[str, str]
    span: Span
    children: list[Element] = field(default_factory=list)

    def error(self, message: str, remedy: str = "") -> InputError:
        return InputError(message, self.span, remedy)


def parse_xml(text: str, file: str) -> Element:
    builder = _Builder(Source(text, file))
    try:
        builder.parser.feed(builder.text)
        builder.parser.close()
    except DefusedXmlException:
        message = "plg does not expand XML entities or follow outside references"
        raise InputError(message, builder.span(1), "write out what they stand for") from None
    except (ParseError, ExpatError) as fault:
        message = f"this is not well-formed XML: {ErrorString(fault.code)}"
        raise InputError(message, builder.span(1)) from None
    return builder.open[0].children[0]


class _Builder:
    """The parser calls `start` and `end` at each tag."""

    def __init__(self, source: Source) -> None:
        self.text = source.text.lstrip()  # a declaration must come first, but editors add blank lines
        self._source, self._skipped = source, source.text[: len(source.text) - len(self.text)]
        self.parser = DefusedXMLParser(target=self)
        self._expat = self.parser.parser
        self.open = [Element("", {}, source.span(0, 1))]

    def span(self, length: int) -> Span:
        line = self._expat.CurrentLineNumber + self._skipped.count("\n")
        return self._source.span_at(line, self._expat.CurrentColumnNumber, length)

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        name = tag.rpartition("}")[2]
        element = Element(name, attributes, self.span(len(name) + 1))
        if len(self.open) > limits.NESTING:
            raise TooLarge(f"this is nested deeper than the limit of {limits.NESTING}", element.span)
        self.open[-1].children.append(element)
        self.open.append(element)

    def end(self, tag: str) -> None:
        self.open.pop()
