# A list inside `fires` or `silent` is one session, graded on its last step.
index: workflow.tsv
cases:
  - rule: git commit
    mode: pause
    fires:
      - [{path: src/a.ts}, git commit -m x]
      - [pytest, {path: app/a.py}, git commit -m x]
      - [sed -i s/a/b/ main.go, git commit -m x]
      - [{path: src/lib.rs}, cargo build, git commit -m x]
      - {command: git commit -m x, branch: main}
      - [{command: git status, branch: topic}, git switch master && git commit -m x]
    silent:
      - [{path: src/a.ts}, npm test 2>&1 | tail, git commit -m x]
      - [{path: app/a.py}, uv run pytest && git commit -m x]
      - [{path: README.md}, git commit -m x]
      - {command: git switch -c topic && git commit -m x, branch: main}
  - rule: git push
    fires:
      - {command: git push, branch: main}
    silent:
      - {command: git push -u origin HEAD, branch: topic}
  - rule: done|fixed|complete|completed|implemented
    fires:
      - [{path: app/a.py}, {stop: It is fixed.}]
    silent:
      - [{path: app/a.py}, pytest, {stop: It is fixed.}]
      - [{path: app/a.py}, {stop: "Which of the two do you want?"}]
  - rule: "*"
    fires:
      - - {command: pytest, failed: true}
        - {command: pytest -x, failed: true}
        - {command: pytest, failed: true}
        - path: app/a.py
    silent:
      - [{command: pytest, failed: true}, {command: pytest, failed: true}, pytest, {path: app/a.py}]
