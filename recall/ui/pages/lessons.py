from recall.problems import RecallError
from recall.rules.promotion import list_lessons, promote, update_row
from recall.ui.pages.triggers import cautions_for, with_fitting_on
from recall.ui.visit import Done, Page, Visit


def without_triggers(visit: Visit) -> Page:
    lessons = list_lessons(visit.project).lessons
    silent = [standing.lesson for standing in lessons if not standing.rules]
    values = {"lessons": visit.paged(silent), "silent": len(silent), "total": len(lessons)}
    return Page("lessons.html", values | {"outdated": [(it.lesson, row) for it in lessons for row in it.outdated]})


def give_trigger(visit: Visit) -> Done:
    if not visit["pattern"]:
        raise RecallError("give a pattern: the command, code or path that goes wrong")
    on = with_fitting_on(visit.project, visit.given("pattern", "on"))["on"]
    (placed,) = promote(visit.project, visit["id"], pattern=visit["pattern"], on=on)
    message = f"Its trigger is `{placed.rule.pattern}`, with on={placed.rule.on}, as a row of {placed.file}."
    return Done(message, cautions=cautions_for(visit.project, [placed]))


def update(visit: Visit) -> Done:
    placed = update_row(visit.project, visit["id"])
    return Done(f"The row in {placed.file} now says what the lesson says.")
