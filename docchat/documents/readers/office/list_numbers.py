"""Word's list numbers. Lists with one definition share their count in Word, where anydoc would count each apart."""

import re
from xml.etree.ElementTree import Element

from docchat.documents.readers.office.package import Package, attribute

LONGEST_STYLE_CHAIN = 20
# A paragraph's properties, up to the record of what they were before a tracked change.
_PROPERTIES = re.compile(r"<w:pPr>.*?(?=</w:pPr>|<w:pPrChange\b)(?:<w:pPrChange\b.*?</w:pPrChange>)?", re.DOTALL)
_NUMBERING = re.compile(r"<w:numPr>.*?</w:numPr>", re.DOTALL)
_SETTING = re.compile(r'<w:(pStyle|numId|ilvl) w:val="([^"]*)"')


class Numbering:
    """A document's lists. Each has an id, and takes its levels' formats from a definition that others may share.

    >>> package = Package(samples.numbered_docx([(1, 0, "Fees"), (2, 0, "Term")], lists={1: "", 2: ""}))
    >>> re.findall('numId w:val="(.)"', Numbering(package).shared(package.read("word/document.xml").decode()))
    ['1', '1']
    """

    def __init__(self, package: Package) -> None:
        """Read the lists, their definitions and the styles that name a list."""
        main = package.main_part()
        roots = [package.xml(part) for part in package.related(main, "numbering", "styles").values()]
        definitions = _by_id(roots, "abstractNum", "abstractNumId")
        self._lists = _by_id(roots, "num", "numId")
        self._styles = _by_id(roots, "style", "styleId")
        self._style_levels = {
            _value(level, "pStyle"): attribute(level, "ilvl")
            for definition in definitions.values()
            for level in definition.iterfind("{*}lvl")
        }
        # A definition may only point, by way of a style's name, to the one that has the levels.
        owners = {_value(each, "styleLink"): name for name, each in definitions.items() if _value(each, "styleLink")}
        pointed = {name: owners.get(_value(each, "numStyleLink"), name) for name, each in definitions.items()}
        self._definition_of = {name: pointed.get(_value(each, "abstractNumId")) for name, each in self._lists.items()}
        self._counting: dict[str, str] = {}
        """For each definition, the list whose count is running."""
        self._begun: set[str] = set()

    def shared(self, body: str) -> str:
        """Put each numbered paragraph of a body in the list whose count it goes on with."""
        if len(set(self._definition_of.values())) == len(self._lists):
            return body
        return _PROPERTIES.sub(lambda found: self._renumbered(found[0]), body)

    def _renumbered(self, properties: str) -> str:
        """Rewrite one paragraph's properties."""
        current = properties.partition("<w:pPrChange")[0]
        settings = dict(_SETTING.findall(current))
        styled_list, styled_level = self._styled(settings.get("pStyle", ""))
        name = settings.get("numId", styled_list)
        counting = self._counting_list(name)
        if counting == name:
            return properties
        level = settings.get("ilvl", styled_level)
        numbering = f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{counting}"/></w:numPr>'
        return _NUMBERING.sub("", current) + numbering + properties[len(current) :]

    def _counting_list(self, name: str) -> str:
        """Name the list that counts a paragraph of this one. One that restarts takes over, when it is first met."""
        definition = self._definition_of.get(name)
        if definition is None:
            return name
        overrides = self._lists[name].findall("{*}lvlOverride")
        restarts = [attribute(each, "ilvl") for each in overrides if each.find("{*}startOverride") is not None]
        has_own_format = any(each.find("{*}lvl") is not None for each in overrides)
        if has_own_format or (restarts and "0" not in restarts):
            return name
        if restarts and name not in self._begun:
            self._counting[definition] = name
        self._begun.add(name)
        return self._counting.setdefault(definition, name)

    def _styled(self, name: str) -> tuple[str, str]:
        """Give the list and level that a style, or one that it is based on, gives its paragraphs."""
        for _ in range(LONGEST_STYLE_CHAIN):
            if (style := self._styles.get(name)) is None:
                break
            if list_name := _value(style, "pPr/{*}numPr/{*}numId"):
                return list_name, _value(style, "pPr/{*}numPr/{*}ilvl") or self._style_levels.get(name, "0")
            name = _value(style, "basedOn")
        return "", "0"


def _by_id(roots: list[Element], tag: str, key: str) -> dict[str, Element]:
    """Map the children with a tag by one of their attributes.

    >>> from xml.etree.ElementTree import fromstring
    >>> list(_by_id([fromstring("<all><num numId='7'/></all>")], "num", "numId"))
    ['7']
    """
    return {attribute(each, key): each for root in roots for each in root.iterfind(f"{{*}}{tag}")}


def _value(element: Element, path: str) -> str:
    """Give the value of a setting under an element, or "".

    >>> from xml.etree.ElementTree import fromstring
    >>> _value(fromstring("<num><abstractNumId val='3'/></num>"), "abstractNumId")
    '3'
    """
    setting = element.find(f"{{*}}{path}")
    return "" if setting is None else attribute(setting, "val")
