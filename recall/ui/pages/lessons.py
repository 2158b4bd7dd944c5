from recall.problems import RecallError
from recall.rules.promotion import list_lessons, promote
from recall.ui.visit import Done, Page, Visit


def without_triggers(visit: Visit) -> Page:
    lessons = list_lessons(visit.project).lessons
    silent = [standing.lesson for standing in lessons if not standing.rules]
    return Page("lessons.html", {"lessons": visit.paged(silent), "silent": len(silent), "total": len(lessons)})


def give_trigger(visit: Visit) -> Done:
    if not visit["pattern"]:
        raise RecallError("give a pattern: the command, code or path that goes wrong")
    (placed,) = promote(visit.project, visit["id"], pattern=visit["pattern"], on=visit["on"])
    return Done(f"The lesson now fires on {placed.rule.pattern}, as a row of {placed.file}.")
