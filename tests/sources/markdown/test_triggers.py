import pytest

from tests.sources.markdown.helpers import lessons_in, triggers_in


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("Never call `load_all()`; use `load_page()`.", ["load_all"]),
        ("Use `load_page()` instead of `load_all()`.", ["load_all"]),
        ("Instead of `load_all()`, call `load_page()`.", ["load_all"]),
        ("Use `load_page()`, not `load_all()`.", ["load_all"]),
        ("Use `load_page()` (not `load_all()`) for `big_table`.", ["load_all"]),
        ("Prefer `load_page` over `load_all`.", ["load_all"]),
        ("Replace `load_all` with `load_page`.", ["load_all"]),
        ("`load_all()` is deprecated, use `load_page()`.", ["load_all"]),
        ("**NEVER** use `load_all`, `load_most` or `load_some` in `big_view`.", ["load_all", "load_most", "load_some"]),
        ("Don’t use `load_all` — `load_page` is faster.", ["load_all"]),
        ("No `load_all()` in views.", ["load_all"]),
        ("❌ `load_all()`", ["load_all"]),
        ("❌ Use `load_all()` ✅ Use `load_page()`", ["load_all"]),
        ("**Never:**\n  - call `load_all()`\n  - use `load_most()`", ["load_all", "load_most"]),
        ("不要使用 `load_all()`，改用 `load_page()`。", ["load_all"]),
        ("使用 `load_page()` 而不是 `load_all()`。", ["load_all"]),
        ("`load_all()` ではなく `load_page()` を使う。", ["load_all"]),
        ("`load_all()` 대신 `load_page()`를 사용한다.", ["load_all"]),
        ("Используй `load_page()` вместо `load_all()`.", ["load_all"]),
        ("Nunca uses `load_all()`; usa `load_page()`.", ["load_all"]),
        ("Verwende `load_page()` statt `load_all()`.", ["load_all"]),
        ("Never run `git push --force origin main`.", ["command:git push --force"]),
        ("Never `git push` bare; use `git push --dry-run` first.", ["command:git push !--dry-run"]),
        ("Use `uv pip install`, never `pip install <name>`.", ["command:pip install"]),
        ("Use `uv run pytest` instead of `pytest`.", ["command:pytest !uv run"]),
        ("Use `pnpm`, not `npm`.", ["command:npm"]),
        ("Use **uv** (not pip, not poetry).", ["command:pip", "command:poetry"]),
        ("Never use git add -A here.", ["command:git add -A"]),
        ("Don't run npm audit fix --force, it breaks things.", ["command:npm audit --force"]),
        ("Never run terraform destroy on Fridays.", ["command:terraform destroy"]),
        ("Never `kubectl delete namespace staging`.", ["command:kubectl delete namespace"]),
        ("Never `helm uninstall my-release`.", ["command:helm uninstall"]),
        ("Never `python manage.py flush`.", ["command:python *manage.py flush"]),
        ("Never `next build` here.", ["command:next build"]),
        ("Never print `\\033[0m`.", ["\\033[0m"]),
        ("Under no circumstances call `load_all()`.", ["load_all"]),
        ("`load_all()` calls are not acceptable.", ["load_all"]),
        ("Never `npm test -- --bail`.", ["command:npm test -- --bail"]),
        ("Never `taskkill /IM app.exe`.", ["command:taskkill"]),
        ("Never redirect with `2>nul`.", ["any:2>nul"]),
        ("Never write `useEffect(async () => {})`.", ["useEffect(async"]),
        ("Never call `tx.Upsert(row)`.", [".Upsert("]),
        ("Never set `mode: 'turbo'`.", ["mode: 'turbo'", 'mode: "turbo"']),
        ('Never write `v-raw="body"`.', ['v-raw="body"', "v-raw='body'"]),
        ("Use `lazy_mode=False`, not `lazy_mode=True`.", ["lazy_mode=True"]),
        ("Use `api.listRows()`, not `api.rows.listRows()`.", ["rows.listRows"]),
        ("Never leave an empty `catch {}`.", ["catch {}"]),
        ("Never run `helm upgrade` without `--atomic`.", ["command:helm upgrade !--atomic"]),
        ("Never call `send_all()` without `timeout`.", ["send_all !timeout"]),
        ("Use `uv add rich`, not `pip install rich`.", ["command:pip install"]),
        ("Never `pip install rich`; it breaks the logs.", ["command:pip install rich"]),
        ("Never, under any circumstances, run `rm -rf`.", ["command:rm -rf"]),
        ("Never `git checkout -- .`", ["command:git checkout --"]),
        ("We don't use `requests`.", ["import requests"]),
        ("No `<marquee>` in pages.", ["<marquee"]),
        ("Do not run `npx prisma db push`.", ["command:prisma db push"]),
        ("Do not pass `--fake` to `alembic upgrade`.", ["command:alembic upgrade --fake"]),
        ("Never use `--no-gpg-sign`.", ["command:* --no-gpg-sign"]),
        ("Never set `SKIP_CHECKS=1`.", ["any:SKIP_CHECKS=1"]),
        ("Never edit `gen/client.ts` by hand.", ["path:**/gen/client.ts"]),
        ("`schema.lock` is generated. Do not edit it.", ["path:schema.lock"]),
        ("Never call `mcp__db__drop`.", ["tool:mcp__db__drop"]),
        ("Never use `verify=False`.", ["verify=False"]),
        ("Never write `import dayjs from 'dayjs'`.", ['from "dayjs"', "from 'dayjs'"]),
    ],
)
def test_an_instruction_that_names_a_wrong_way(world, statement, expected):
    assert triggers_in(world, f"# Rules\n\n- {statement}\n", "CLAUDE.md") == expected


@pytest.mark.parametrize(
    "statement",
    [
        "Run `make_docs` before a release.",
        "`load_page()` returns twenty rows.",
        "Don't forget to call `close_pool()`.",
        "Never commit without running `check_all()`.",
        "Tests that don't need a server pass `skip_server`.",
        "Pass `lazy_mode` to avoid loading `big_table`.",
        "If it is not `ready_state`, wait.",
        "Never guess. See `docs/naming.md`.",
        "Do not guess names, read `name_table` first.",
        "Never share secrets.",
        "Never rewrite git history.",
        "No `local_config` yet? Make one.",
        "These are not npm packages.",
    ],
)
def test_other_instructions_are_no_lessons(world, statement):
    assert lessons_in(world, f"# Rules\n\n- {statement}\n", "AGENTS.md") == []


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("`pool.reap_idle(30)` hangs on an empty pool.", ["reap_idle"]),
        ("`Pool.reap()` hangs.", ["Pool.reap"]),
        ("**Mistake:** used `load_all()` instead of `load_page()`.", ["load_all"]),
        ("**Mistake:** tried to use `load_all()`.\n**Fix:** `load_page()`.", ["load_all"]),
        ("**Fix:** used `load_page()` instead of `load_all()`.", ["load_all"]),
        ("I ran `terraform apply -auto-approve` and lost the bucket.", ["command:terraform apply -auto-approve"]),
        ("`make ship` failed. The cause was `git tag -f`.", ["command:make ship", "command:git tag -f"]),
        ("**Mistake:** `load_all()` hung.\n**Rule:** `load_page()` for lists.", ["load_all"]),
        ("**Mistake:** the list hung.\n**Rule:** mind `load_all()`.", ["load_all"]),
        ("**Mistake:** got `PoolGone`.\n**Rule:** `load_all()` is eager; use `load_page()`.", ["PoolGone", "load_all"]),
        ("**Fix:** `load_all()` → `load_page()`", ["load_all"]),
        ("Used `load_all()` in a view | `load_page()`", ["load_all"]),
        ("`load_all()` hangs. Pass `row_limit=50`.", ["load_all !row_limit"]),
        ("`load_all()` → `load_page()`", ["load_all"]),
        ("`load_all()` hid the error -> `load_page()`", ["load_all"]),
        ("Used `load_all()` and lost rows → use `load_page()`", ["load_all"]),
        ("`load_all()` hangs. We now call `load_page()`.", ["load_all"]),
        ("Никогда не вызывай `load_all()`. Вместо этого `load_page()`.", ["load_all"]),
        ("**Mistake:** `load_all()`\n**Do this instead:** `load_page()`", ["load_all"]),
        ("I ran `helm uninstall`.\n\n**How to apply:** trigger `helm rollback`.", ["command:helm uninstall"]),
        ("`helm uninstall` and `helm rollback` both hang.", ["command:helm uninstall", "command:helm rollback"]),
        ("Calling reap_idle() twice hangs.", ["reap_idle"]),
        ("`fetch_rows(q)` is slow. Use `fetch_rows(q, batched=True)`.", ["fetch_rows !batched"]),
        ("Always use `helm upgrade --atomic`.", ["command:helm upgrade !--atomic"]),
        ("It died with `database is locked by pid 42`.", ["error:database is locked by pid"]),
        ("```py\n# BAD\nrows = load_all(db)\n# GOOD\nrows = load_page(db)\n```", ["load_all"]),
        ("```js\nloadAll(db) // ❌ slow\nloadPage(db) // ✅\n```", ["loadAll"]),
        ("```diff\n- load_all(db)\n+ load_page(db)\n  keep_going()\n```", ["load_all"]),
        (
            "**Wrong:**\n```sh\nhelm install --force x\n```\n**Right:**\n```sh\nhelm lint x\n```",
            ["command:helm install --force"],
        ),
        ("Use `load_page()`.", []),
        ("`git status`, `ls -la`, `grep -rn x` and `cd web` all looked fine.", []),
        ("`self`, `None`, `len(x)`, `isinstance(a, b)`, `__init__`, `.ts`, `src/` and `README.md` were there.", []),
        ("`npm test`, `make lint`, `mise run fmt` and `go test ./...` passed.", []),
        ("It said `No such file or directory`.", []),
        ("Never use `return`, `git` or `*.py`.", []),
    ],
)
def test_what_a_log_entry_fires_on(world, body, expected):
    assert triggers_in(world, f"# Lessons\n\n## An entry about something odd\n\n{body}\n") == expected


def test_a_name_that_most_lessons_share_tells_nothing(world):
    text = "".join(f"- `BigApp` broke in `step_{number}x`.\n" for number in range(5))
    assert triggers_in(world, text) == [f"step_{number}x" for number in range(5)]


def test_a_long_log_of_rare_names_keeps_them_all(world):
    assert len(triggers_in(world, "".join(f"- `step_{number}x()` hangs.\n" for number in range(400)))) == 400


def test_common_wrong_ways_share_a_budget(world):
    found = triggers_in(world, "- Never `git add`.\n- Never `git commit`.\n- Never `git bisect`.\n", "CLAUDE.md")
    assert found == ["command:git add", "command:git bisect"]


def test_a_long_lesson_is_cut_to_its_subject_and_fix(world):
    (lesson,) = lessons_in(
        world, "- `reap_idle()` hangs. " + "It is a long story. " * 60 + "Use `drain_pool()` instead."
    )
    assert lesson.rule.startswith("`reap_idle()` hangs.")
    assert lesson.rule.endswith("Use `drain_pool()` instead.")
    assert len(lesson.rule) <= 400


def test_the_excerpt_shows_the_right_code_and_no_bookkeeping(world):
    text = "## Slow list\n**Status**: open\n\n```py\n# BAD\nload_all(db)\n# GOOD\nload_page(db)\n```\n"
    assert lessons_in(world, text)[0].rule == "Slow list — Right: `load_page(db)`"


def test_a_secret_in_a_log_goes_no_further(world):
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    (lesson,) = lessons_in(world, f"- Never pass `{token}` to `send_report()`.\n")
    assert token[:12].lower() not in repr(lesson).lower()
    assert "s3_Cr3tX9" not in repr(lessons_in(world, "- Never use `postgres://app:s3_Cr3tX9@db/x`.\n"))


@pytest.mark.parametrize("command", ["cache-cli FLUSHALL", "frobadm ban.url", "frob-playbook site.yml"])
def test_an_unknown_program_with_an_odd_argument_is_a_command_too(world, command):
    assert f"command:{command}" in triggers_in(world, f"- Never run `{command}`.\n", "CLAUDE.md")


@pytest.mark.parametrize(
    "form",
    [
        "| Slip | Wiser |\n|---|---|\n| `load_all()` | `load_page()` |\n| `drop_all()` | `drop_one()` |\n",
        "## A\n- Tein: `load_all()`\n- Piti: `load_page()`\n## B\n- Tein: `drop_all()`\n- Piti: `drop_one()`\n",
        "## A\nContext: `load_all()`\nPattern: `load_page()`\n## B\nContext: `drop_all()`\nPattern: `drop_one()`\n",
        "| Where | Snag |\n|---|---|\n| lists | `load_all()` hangs |\n| tests | `drop_all()` hangs |\n",
    ],
)
def test_the_last_field_of_an_unknown_form_is_its_remedy_if_code_comes_before(world, form):
    assert triggers_in(world, form) == ["load_all", "drop_all"]


def test_a_row_is_not_titled_by_its_number(world):
    (lesson,) = lessons_in(world, "| Nr | Snag |\n|---|---|\n| 1 | `load_all()` hangs |\n")
    assert lesson.title == "`load_all()` hangs"


def test_a_bold_title_on_a_line_of_its_own_is_the_title(world):
    text = "# Gotchas\n\n1. **Lists hang on big tables**\n   - `load_all()` reads every row.\n"
    assert lessons_in(world, text)[0].title == "Lists hang on big tables"
