"""Running a job's steps in its folder."""

import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any

from pssmkit.core.errors import InputError
from pssmkit.formats.outputs import write_profiles
from pssmkit.runtime.progress import log
from pssmkit.web.models import about_model
from pssmkit.web.steps import Step, request_of, without_database
from pssmkit.web.store import Job
from pssmkit.web.work.checking import reading
from pssmkit.web.work.proteins import one_profile
from pssmkit.workflows.requests import run


def run_job(job: Job) -> dict[str, Any]:
    """The files that it wrote and, if one is a model, what that is for."""
    steps = job.steps if job.understood["searches"] else list(map(without_database, job.steps))
    files = {"build": _build, "profile": _draw}.get(job.page, _run)(steps)
    return {"files": files, "about": about_model(Path(files[-1])) if job.page == "train" else {}}


def _run(steps: list[Step]) -> list[str]:
    files: list[str] = []
    for step in steps:
        run(request_of(step), output := step["output"])
        files += _files_in(output) if Path(output).is_dir() else [output]
    return files


def _files_in(folder: str) -> list[str]:
    return sorted(f"{folder}/{file.name}" for file in Path(folder).iterdir() if file.is_file())


def _build(steps: list[Step]) -> list[str]:
    files = [*_run(steps[:1]), steps[0]["options"]["summary"]]
    try:
        run(request_of(steps[1]), folder := steps[1]["output"])
    except InputError as error:  # the store is still of use
        log.warning(f"There are no ASCII PSSMs to download. {error}")
        return files
    shutil.make_archive(name := Path(folder).name, "zip", folder)
    shutil.rmtree(folder)
    return [f"{name}.zip", *files]


def _draw(steps: list[Step]) -> list[str]:
    profile = one_profile(request_of(steps[0]))
    for step in steps:
        request = replace(request_of(step), profiles=[profile], protein=None, db=None, sequences=None)
        with reading("start"):  # the profile is sound, so only the range can be at fault
            run(request, step["output"])
    files = [step["output"] for step in steps]
    try:
        write_profiles([profile], "pssm/")
    except InputError as error:  # the picture is still of use
        log.warning(f"There is no ASCII PSSM to download. {error}")
        return files
    return [*files, *_files_in("pssm")]
