#!/usr/bin/env python3
"""Marks classes and groups their wrong answers, in the playground and with `smallscope grade`.

CORPUS/alloy-class has `tasks.tsv` (task, oracle, declarations), and `wrong.tsv` and `right.tsv` (task, answer). A task is
named MODEL/PREDICATE. GROUPED is a file of `prepare/results/` in haslab/Alloy-LLM-Testing, and TASK the task that it is of.
"""

import argparse
import json
import os
import random
import subprocess
import tempfile
import time
import zipfile
from pathlib import Path

from measuring import HERE, SMALLSCOPE, cases, header, row, run

CLASS_SIZE = 500
Row = dict[str, str]


def read(name: str) -> list[Row]:
    return cases(Path(os.environ["CORPUS"]) / "alloy-class" / name)


def predicate(task: Row) -> str:
    return task["task"].split("/")[1]


def model(tasks: list[Row], answers: dict[str, str]) -> str:
    bodies = [f"pred {predicate(task)} {{\n{answers.get(task['task'], '')}\n}}\n" for task in tasks]
    return tasks[0]["declarations"] + "\n" + "".join(bodies)


def write_class(stem: Path, tasks: list[Row], students: list[dict[str, str]]) -> list[Path]:
    """The teacher's file, and a zip with a file for each student."""
    checks = [f"//SECRET\ncheck {{ {predicate(task)} iff ({task['oracle']}) }} for 3\n" for task in tasks]
    paths = [stem.with_suffix(".als"), stem.with_suffix(".zip")]
    paths[0].write_text(model(tasks, {}) + "".join(checks))
    with zipfile.ZipFile(paths[1], "w", zipfile.ZIP_DEFLATED) as archive:
        for number, answers in enumerate(students):
            archive.writestr(f"{number}.als", model(tasks, answers))
    return paths


def page(folder: Path, _: argparse.Namespace) -> None:
    tasks, wrong, right = read("tasks.tsv"), read("wrong.tsv"), read("right.tsv")
    chance = random.Random(1)
    classes = []
    for name in dict.fromkeys(task["task"].split("/")[0] for task in tasks):
        own = [task for task in tasks if task["task"].startswith(f"{name}/")]
        students = [{each["task"]: each["answer"]} for each in wrong if each["task"].startswith(f"{name}/")]
        classes.append(write_class(folder / name, own, students))

    # A full class: each student answers every task of the last model, half of them wrongly.
    def any_answer(task: str) -> str:
        return chance.choice([each["answer"] for each in chance.choice([wrong, right]) if each["task"] == task])

    students = [{task["task"]: any_answer(task["task"]) for task in own} for _ in range(CLASS_SIZE)]
    classes.append(write_class(folder / "full", own, students))
    header("Class", "Result", "Marked and grouped", "CPU", "Longest task", "Peak memory", words=2)
    for paths in classes:
        subprocess.run(["node", HERE / "marking.mjs", *paths], cwd=HERE.parent, check=True)


def native(folder: Path, arguments: argparse.Namespace) -> None:
    task = next(task for task in read("tasks.tsv") if task["task"] == arguments.task)
    theirs = json.loads(arguments.grouped.read_text())["groups"]
    answers = [(index, each["code"]) for index, group in enumerate(theirs) for each in group["elems"]]
    paths = write_class(folder / "class", [task], [{task["task"]: code} for _, code in answers])
    start = time.perf_counter()
    outcome = run(SMALLSCOPE, "grade", *paths, "--mistakes=0", "--json")
    seconds = time.perf_counter() - start
    ours = [frozenset(int(Path(name).stem) for name in group["submissions"]) for group in outcome.report["groups"]]
    # The answers that are in no group are right. The authors' `correct` is not used, as it goes by another oracle.
    right = frozenset(range(len(answers))).difference(*ours)
    expected = {frozenset(n for n, (group, _) in enumerate(answers) if group == index) for index in range(len(theirs))}
    agree = {*ours, right} == expected
    header("Groups as the authors'", "Answers", "Wrong groups", "Time", "CPU", "Peak memory")
    costs = [f"{seconds:.1f} s", f"{outcome.seconds:.1f} s", f"{outcome.megabytes:.0f} MB"]
    row("yes" if agree else "no", len(answers), len(ours), *costs)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parts = parser.add_subparsers(required=True)
    parts.add_parser("page").set_defaults(measure=page)
    grouping = parts.add_parser("native")
    grouping.add_argument("grouped", type=Path)
    grouping.add_argument("task")
    grouping.set_defaults(measure=native)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        given.measure(Path(scratch), given)
