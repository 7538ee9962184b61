"""Questions that a spreadsheet answers by a sum, count, average, largest or smallest, turned into SQL with no model."""

from docchat.answers.sheets.outcomes import SheetPlan, Unclear
from docchat.answers.sheets.planner import plan_question

__all__ = ["SheetPlan", "Unclear", "plan_question"]
