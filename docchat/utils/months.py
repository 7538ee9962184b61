"""The names of the months, for all that reads a date."""

# English, German, French, Spanish, Italian, Portuguese and Dutch, with their abbreviations. The English name is first.
_NAMES = (
    "january jan januar janvier janv enero ene gennaio gen janeiro januari jänner",
    "february feb februar février févr febrero febbraio fevereiro fev februari",
    "march mar märz mär mrz mars marzo março maart mrt",
    "april apr avril avr abril abr aprile",
    "may mai mayo maggio mag maio mei",
    "june jun juni juin junio giugno giu junho",
    "july jul juli juillet juil julio luglio lug julho",
    "august aug août agosto ago augustus",
    "september sep sept septembre septiembre settembre set setembro",
    "october oct oktober okt octobre octubre ottobre ott outubro out",
    "november nov novembre noviembre novembro",
    "december dec dezember dez décembre déc diciembre dic dicembre dezembro",
)
MONTH_NUMBERS = {name: number for number, names in enumerate(_NAMES, 1) for name in names.split()}
MONTHS = [names.split()[0] for names in _NAMES]
"""The English names, in lower case."""
