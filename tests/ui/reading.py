"""Reads the dashboard's pages as a person does, and presses their buttons, with no browser."""

import html
import re


def words(answer):
    main = answer.text.partition("<main")[2].partition(">")[2] or answer.text
    return " ".join(html.unescape(re.sub(r"<[^>]+>", "", main)).split())


def changed(client, path, status=200, /, **fields):
    """The message that followed."""
    answer = client.post(path, data=fields)
    assert answer.status_code == status, answer.text
    return html.unescape(re.search(r'role="(?:status|alert)">(.*)</p>', answer.text)[1])


def hidden_fields(markup):
    return {name: html.unescape(value) for name, value in re.findall(r'"hidden" name="(\w+)" value="([^"]*)"', markup)}


def press(client, answer, label):
    """Send the first form that has this button."""
    forms = re.findall(r'<form method="post" action="([^"]+)"(.*?)</form>', answer.text, re.DOTALL)
    action, form = next(found for found in forms if f">{label}</button>" in html.unescape(found[1]))
    if own := re.search(rf'formaction="([^"]+)"[^>]*>{re.escape(label)}<', form):
        action = own[1]
    return client.post(action, data=hidden_fields(form), headers={"Referer": str(answer.url)}).raise_for_status()
