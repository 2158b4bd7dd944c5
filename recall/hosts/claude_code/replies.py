"""What a hook prints. None of these ever grants a permission."""

from recall import fastjson


def note(event: str, text: str) -> str:
    return fastjson.dumps({"hookSpecificOutput": _context(event, text)})


def pause(reason: str) -> str:
    decision = {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": reason}
    return fastjson.dumps({"hookSpecificOutput": decision})


def text_of_note(reply: str) -> str:
    return str(fastjson.loads(reply)["hookSpecificOutput"]["additionalContext"]) if reply else ""


def session_start(for_the_model: str, for_the_user: str) -> str:
    reply: dict[str, object] = {}
    if for_the_model:
        reply["hookSpecificOutput"] = _context("SessionStart", for_the_model)
    if for_the_user:
        reply["systemMessage"] = for_the_user
    return fastjson.dumps(reply)


def _context(event: str, text: str) -> dict[str, str]:
    return {"hookEventName": event, "additionalContext": text}
