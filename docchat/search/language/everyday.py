"""The words that people type, and the words that contracts, reports and policies use for the same things."""

import re
from collections.abc import Iterator

# Each line has a pattern for everyday words, and then the formal ones. A formal word is tried only in a folder that
# uses it, and always beside the question as it was typed.
_TABLE = r"""
holidays?|time off|days off|pto|annual leave : vacation, annual leave, holiday, paid time off
vacations? : holiday, annual leave, paid time off
(?<=much )(?:.+ )?\K(?:makes?|earns?|gets? paid)(?=\W*$) : salary
wages?|(?:base )?pay(?=\W*$)|comp : salary, compensation
job title|job|role : position, serve as
perks? : benefits
health (?:insurance|cover|care)|healthcare : medical, health
cars? : automobile, vehicle
sick days? : sick leave
mov(?:ing|e) (?:costs?|expenses?) : relocation
share options? : stock options
lay ?offs?|laid off|job cuts : reduction workforce, jobs, severance
golden parachute|pay-?off|pay-?out|redundancy : severance
fire[sd]?|firing|sack(?:s|ed)|let go : terminate, dismiss
(?:for )?no reason : without cause
quits? : resign, terminate
get out(?: of)?|(?:back|pull|walk) (?:out|away)(?: of| from)?|cancel(?:s|led|ed|ling)?|break(?= the) : terminate
(?<=long )(?:.+ )?\K(?:last|run(?: for)?)(?=\W*$)|duration : term
ends?(?=\W*$)|runs? out : expire, term
starts?|kicks? in : commence, effective date, begin
(?<=when )(?:.+ )?\Ksigned : dated, entered into, executed
auto-?renews?|rolls? over : renew
(?<=law )(?:applies|apply)|applicable law|jurisdiction : governed
disputes? (?:be )?(?:heard|settled|resolved)|(?<=which )courts?|venue : jurisdiction, arbitration
sue|lawsuits?|court cases? : litigation, legal proceedings, arbitration
non-? ?competes? : compete, competition
poach(?:ing)?|non-? ?solicit : solicit
nda|secrets?|secrecy : confidential
ip : intellectual property
(?:liability )?cap|capped : exceed, limited
hand over|sublet : assign, sublease
guarantees? : warranty, warrants
pa(?:y|id|ying) (?:it |off )?early : prepay, prepayment
pa(?:y|id|ying) (?:it )?back : repay, maturity, due and payable
rent : fee
late fees? : late charge, late payment, interest
(?<!deal )price|costs?(?=\W*$)|charges?(?=\W*$) : fee, price
deals?(?! price| size| value) : agreement
licence : license
license : licence
boss|(?<=who )(?:runs|leads|heads|is in charge of) : chief executive officer
ceo : chief executive officer
cfo|finance chief : chief financial officer
coo : chief operating officer
cto : chief technology officer
vp : vice president
(?:people|staff) (?:work|are employed)|headcount|workforce|staff|workers|employees : employees, associates, people
\bwhere(?:'?s)? (?:.+ )?\K(?:based|located)|hq|head office|headquartered : principal executive offices, headquarters
founded|set up|established|(?:started|created)(?=\W*$) : incorporated, founded
(?:go|went|gone) public|ipo : public offering, publicly held
ticker : symbol
\bwho(?:'?s)? (?:.+ )?\K(?:auditors?|audits) : LLP auditor, independent registered public accounting firm
ads? : advertising
shareholders : stockholders, holders
stockholders : shareholders, holders
rivals? : competitors
shoppers|clients|buyers : customers
pa(?:y|id|ying) for|deal (?:price|size|value) : consideration, purchase price
buy|bought|buying|purchased?|take ?over : acquire, acquisition
financial year|fy : fiscal year
sales|turnover|top line : revenue, net sales
revenues? : net sales, turnover
(?:net )?profit|bottom line|net earnings : net income, net earnings, profit
operating profit|ebit : operating income
gross profit : gross margin
gross margin : gross profit
eps : earnings per share, net income per share
r ?& ?d : research and development
sg ?& ?a : selling general and administrative
cogs : cost of sales, cost of revenue, cost of goods sold
capex : capital expenditures, purchases property equipment, additions property equipment
opex : operating expenses
pp ?& ?e : property and equipment
operating cash flow : net cash operating activities, net cash from operations
buybacks?|bought back|buy back : repurchase
tax bill|taxes paid : income taxes
borrowings : debt
borrow(?:s|ing) from : borrower
lend(?:s|ing) to : lender
worldwide|globally : total, international
learning rate : lr
available : released
stores?|shops? : stores, units
hardware|gpus? : gpu
data ?sets? : dataset, corpus
env(?:ironment)? var(?:iable)?s? : environ
throws?|thrown : raise
"""


def _rules() -> Iterator[tuple[re.Pattern[str], tuple[str, ...]]]:
    r"""Read the table. What stands before `\K` must be there, but is not among the words that are replaced.

    >>> pattern, formal = next(_rules())
    >>> pattern.search("How much time off?")["words"], formal[0]
    ('time off', 'vacation')
    """
    for line in _TABLE.strip().splitlines():
        everyday, _, formal = line.rpartition(" : ")
        before, _, words = everyday.rpartition(r"\K")
        yield re.compile(rf"{before}\b(?P<words>{words})\b", re.IGNORECASE), tuple(formal.split(", "))


RULES = tuple(_rules())
