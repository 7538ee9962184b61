"""Extract the listings from a saved page of eBay search results."""

import argparse
import csv
import json
import re
import sys
from html.parser import HTMLParser
from pathlib import Path

FIELDS = ["name", "price", "shipping", "condition", "sold"]


class ResultsParser(HTMLParser):
    """Collects the text of each listing's spans, by the end of their class names."""

    def __init__(self):
        """Start outside any listing."""
        super().__init__()
        self.listings = []
        self.field = None

    def handle_starttag(self, tag, attrs):
        """Begin a listing or one of its fields."""
        for name in (dict(attrs).get("class") or "").split():
            if name == "s-item":
                self.listings.append({})
            elif name.startswith("s-item__") and self.listings:
                self.field = name.removeprefix("s-item__")

    def handle_endtag(self, tag):
        """End the open field."""
        if tag == "span":
            self.field = None

    def handle_data(self, data):
        """Add text to the open field."""
        if self.field:
            self.listings[-1][self.field] = self.listings[-1].get(self.field, "") + data


def cents(text):
    """Return the first amount in cents (the low end of a range), 0 if free, or None if there is none."""
    if found := re.search(r"\$([\d,]+)\.(\d\d)", text):
        return int(found[1].replace(",", "") + found[2])
    return 0 if "free" in text.lower() else None


def scrape(page):
    """Return one dictionary of FIELDS for each listing in a page."""
    parser = ResultsParser()
    parser.feed(page)
    return [{
        "name": listing.get("title"),
        "price": cents(listing.get("price", "")),
        "shipping": cents(listing.get("shipping", "")),
        "condition": listing.get("condition"),
        "sold": int(re.sub(r"\D", "", listing.get("sold", "")) or 0),
    } for listing in parser.listings]


def main():
    """Print the listings of the page named on the command line."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("page", type=Path)
    parser.add_argument("--csv", action="store_true", help="print CSV instead of JSON")
    arguments = parser.parse_args()
    listings = scrape(arguments.page.read_text(encoding="utf-8"))
    if arguments.csv:
        writer = csv.DictWriter(sys.stdout, FIELDS, lineterminator="\n")
        writer.writeheader()
        writer.writerows(listings)
    else:
        print(json.dumps(listings, indent=2))


if __name__ == "__main__":
    main()
