"""Each shipped rule has a call that fires it, and everyday calls fire none."""

import pytest

from bench.precision import index_of, matching, rules_in
from recall.setup.packs import available_packs
from tests.matching.helpers import call


def commands(text):
    return [call("Bash", command=command.strip()) for command in text.split(";")]


def written(path, content=""):
    return call("Write", file_path=f"/project/{path}", content=content)


MISTAKES = {
    "starter": [
        *commands("git push -f; git commit -n; git commit --amend; git add --all; chmod -R 777 a; pkill -f node"),
        *commands("sudo pip3 install a; pip install --break-system-packages a; npm audit fix --force"),
        *map(written, ["web/yarn.lock", "node_modules/a/b.js", ".env", "api/a.pb.go"]),
        call("Read", file_path="/project/db/migrations/001.sql"),
        *(written("a.py", text) for text in ["get(verify=False)", "shell=True", "except:", "datetime.utcnow()"]),
        *(written("a.test.ts", text) for text in ["{rejectUnauthorized: false}", "it.only(", "// @ts-ignore"]),
        {"error": "OSError: [Errno 98] Address already in use"},
        {"error": "(eval):1: no matches found: *.md"},
        {"error": "fatal: Unable to create '/a/.git/index.lock': File exists."},
        {"error": "hint: Updates were rejected because the remote contains work"},
        {"error": "error: externally-managed-environment"},
        {"error": "npm error ERESOLVE unable to resolve dependency tree"},
        {"prompt": "Fix that flaky test"},
    ],
    "irreversible": commands("""git push -f; git push origin +main; git push --mirror; git reset --hard; git clean -fdx;
        git checkout -- .; git checkout -f main; git restore .; git branch -D a; git stash drop; git stash clear;
        git worktree remove -f a; docker compose down -v; docker-compose down -v; docker volume rm a;
        docker volume prune; docker system prune --volumes; dropdb a; npx prisma migrate reset; bin/rails db:drop;
        redis-cli FLUSHALL; redis-cli flushall; terraform -chdir=a destroy; terraform apply -destroy;
        kubectl delete namespace a; kubectl delete ns a; kubectl -n a delete pvc b; aws s3 rm a --recursive;
        gh repo delete a"""),
}  # fmt: skip
EVERYDAY = [
    *commands("""git push --force-with-lease; git push -f --dry-run; git clean -fdn; git reset --soft HEAD~; git add a;
        git restore --staged .; git checkout main; git branch -d a; git stash pop; docker compose down; chmod 755 a;
        docker volume ls; terraform plan -destroy; kubectl delete pod a; aws s3 rm a --recursive --dryrun"""),
    written(".env.example"),
    written("notes.md", "verify=False shell=True @ts-ignore"),
    written("a.py", "except ValueError:"),
    written("db/migrations/002.sql"),
]  # fmt: skip


@pytest.mark.parametrize("name", available_packs())
def test_pack(name):
    text = available_packs()[name].read_text(encoding="utf-8")
    rules = rules_in(text)
    assert len(rules) == sum(bool(line) and not line.startswith("#") for line in text.splitlines()[1:])
    assert {rule.mode for rule in rules} == {"pause" if name == "irreversible" else "note"}
    index = index_of(rules)
    fired = [[rule.id for rule in matching(index, {"cwd": "/project", **payload})] for payload in MISTAKES[name]]
    assert sorted(fired) == sorted([rule.id] for rule in rules)
    assert [payload for payload in EVERYDAY if matching(index, {"cwd": "/project", **payload})] == []
