# Holdpoint's client for Python, under the Apache License 2.0.
"""Ask a Holdpoint portal before a tool runs. It needs only Python 3.9 or later.

    holdpoint = Holdpoint(session="nightly-tidy")

    @holdpoint.wrap
    def purge_bucket(bucket: str) -> None: ...

It fails closed: whatever goes wrong, the outcome is that the action may not run.
"""

from __future__ import annotations

import asyncio
import base64
import contextlib
import copy
import dataclasses
import datetime
import decimal
import enum
import functools
import hashlib
import http.client
import inspect
import ipaddress
import json
import logging
import math
import os
import re
import ssl
import threading
import time
import uuid
from collections.abc import AsyncIterable, Awaitable, Callable, Collection, Iterator, Mapping
from concurrent import futures
from pathlib import Path, PurePath
from typing import Any, Literal, NoReturn, TypeVar, cast, overload
from urllib.parse import SplitResult, quote, unquote, urlsplit

__all__ = ["ActionRefused", "Holdpoint", "Outcome", "ResultStatus", "SetupError", "Status"]

Status = Literal[
    "allowed", "approved", "pending", "ready", "denied", "unanswered", "unreachable", "failed"
]
ResultStatus = Literal["succeeded", "failed", "interrupted", "unknown"]

_Function = TypeVar("_Function", bound=Callable[..., Any])
_Result = TypeVar("_Result")
_Json = dict[str, Any]

_USUAL_WAIT_SECONDS = 900
_LONGEST_WAIT_SECONDS = 7 * 24 * 3600
_RETRY_SECONDS = 3
# Generous, since a spend that times out wastes a person's approval.
_REPLY_SECONDS = 15
# Each poll follows a heartbeat, and the portal ends a hold after a minute without one.
_POLL_SECONDS = 15
# A hold is read with its envelope, which can be 1 MiB before it is escaped.
_LARGEST_REPLY = 16 * 1024 * 1024

_log = logging.getLogger("holdpoint")


# Outcomes


@dataclasses.dataclass(frozen=True)
class Outcome:
    """What came of asking. It is true only if the action may run.

    `allowed` and `approved` may run. `pending` waits for a person, and `ready` has an approval that
    `resume` can use. `denied` is by a rule or a person, `unanswered` is a hold that expired or was
    given up, `unreachable` had no decision in time, and `failed` is any other fault, such as a bad
    credential.
    """

    status: Status
    message: str
    """Written for the agent to read."""
    decision_id: str | None = None
    rule: str | None = None
    hold_id: str | None = None
    hold_url: str | None = None
    approved_by: str | None = None
    """The person whose approval was spent on this very action."""
    grant: Mapping[str, Any] | None = dataclasses.field(default=None, hash=False)
    """Set if it is `allowed` under a grant: `id`, `given_by`, `expires_ts` and `uses_left`."""

    @property
    def may_run(self) -> bool:
        return self.status in ("allowed", "approved")

    @property
    def is_held(self) -> bool:
        """It may not run yet, but `resume` may still let it."""
        return self.status in ("pending", "ready")

    def __bool__(self) -> bool:
        return self.may_run


class ActionRefused(Exception):
    """What a wrapped function raises in place of running."""

    def __init__(self, outcome: Outcome) -> None:
        super().__init__(outcome)
        self.outcome = outcome

    def __str__(self) -> str:
        return self.outcome.message


class SetupError(ValueError):
    """An argument, a variable or the stored credential cannot be used."""


class _Fault(Exception):
    """There is no answer to act on. A transient fault may be gone at the next try."""

    def __init__(
        self,
        cause: str,
        status: Status = "failed",
        is_transient: bool = False,
        is_about_body: bool = False,
    ) -> None:
        super().__init__(cause)
        self.status = status
        self.is_transient = is_transient
        self.is_about_body = is_about_body


_LEADS: dict[Status, str] = {
    "allowed": "Holdpoint allowed this action.",
    "approved": "Holdpoint allowed this action.",
    "pending": "Holdpoint is holding this action until a person decides.",
    "ready": "Holdpoint has an approval for this action, which is used when the action is resumed.",
    "denied": "Holdpoint denied this action.",
    "unanswered": "Holdpoint held this action, and got no approval that it could use.",
    "unreachable": "Holdpoint is unreachable, so this action was refused.",
    "failed": "Holdpoint could not decide on this action, so it was refused.",
}
_ADVICE = "It did not run. Do not seek another way to do it: tell the user."


def _outcome(status: Status, cause: str, reply: _Json) -> Outcome:
    is_refused = status not in ("allowed", "approved", "pending", "ready")
    decision_id = reply.get("decision_id")
    hold_url = reply.get("hold_url")
    headline = reply.get("headline")
    parts = [
        _LEADS[status],
        cause if cause == "" or cause[-1] in ".!?\u201d" else f"{cause}.",
        hold_url and f"({hold_url})",
        is_refused and headline and f"The action was: {headline}.",
        is_refused and _ADVICE,
        decision_id and f"Decision {decision_id}",
    ]
    return Outcome(
        status=status,
        message=" ".join(part for part in parts if part),
        decision_id=decision_id,
        rule=reply.get("rule"),
        hold_id=reply.get("hold_id"),
        hold_url=hold_url,
        approved_by=_person_of(reply) if status == "approved" else None,
        grant=reply.get("grant") if status == "allowed" else None,
    )


def _bounds_of(grant: _Json) -> str:
    until = grant["expires_ts"][:16].replace("T", " ")
    return f"until {until} UTC (uses left: {grant['uses_left']})."


def _outcome_of_reply(reply: _Json) -> Outcome:
    reason = reply["reason"]
    if reply["decision"] == "require_approval":
        if reply.get("hold_status") == "approved":
            return _outcome("ready", "", reply)
        return _outcome("pending", reply.get("shortened", {}).get("message", ""), reply)
    if reply["decision"] == "deny":
        if not reply.get("hold_status"):
            return _outcome("denied", f"By the rule {reply['rule']}: {reason}", reply)
        has_ended = reply["hold_status"] == "expired"
        return _outcome("unanswered" if has_ended else "denied", reason, reply)
    grant = reply.get("grant")
    if grant:
        givers = " and ".join(grant["given_by"])
        cause = f"It runs under a grant from {givers}, {_bounds_of(grant)}"
        return _outcome("allowed", cause, reply)
    if reply.get("hold_status") != "consumed":
        return _outcome("allowed", "", reply)
    note = reply.get("decided_reason")
    cause = f"{reason} The reason: \u201c{note}\u201d" if note else reason
    given = reply.get("grant_given")
    if given:
        cause += f" The approval came with a grant that allows the same, {_bounds_of(given)}"
    return _outcome("approved", cause, reply)


def _outcome_of_error(error: Exception, reply: _Json) -> Outcome:
    if isinstance(error, _Fault):
        return _outcome(error.status, str(error), reply)
    # The text of an error that nobody foresaw could quote a secret.
    return _outcome("failed", f"The client met a {type(error).__name__}.", reply)


def _person_of(reply: _Json) -> str | None:
    decided_by: str | None = reply.get("decided_by")
    return decided_by and decided_by.removeprefix("human:")


# The client


class Holdpoint:
    """Governs one agent session. Threads and tasks may share it.

    `session` groups the calls of one run, and `agent` names the kind of agent. Without `url` and
    `token`, it reads the file that `credentials` or HOLDPOINT_CREDENTIALS names, or else
    HOLDPOINT_URL and HOLDPOINT_TOKEN, or else the credential that `holdpoint connect` stored.

    `max_wait_seconds` is how long `govern` waits for a person: by default HOLDPOINT_MAX_WAIT, or
    900. `on_hold` is called before that wait, and by default logs the hold's address. `allow_http`
    accepts plain HTTP to another machine, where anyone on the path can forge an approval.

    In each method, `annotations` are MCP's hints about the tool, and a `hold_reason` has a person
    asked whatever the policy would allow.
    """

    def __init__(
        self,
        *,
        session: str,
        agent: str = "python",
        url: str | None = None,
        token: str | None = None,
        credentials: str | os.PathLike[str] | None = None,
        max_wait_seconds: float | None = None,
        on_hold: Callable[[Outcome], object] | None = None,
        allow_http: bool = False,
    ) -> None:
        given = _Secret(token) if token is not None else None
        # Error reporters print the variables of each frame.
        del token
        if not all(isinstance(name, str) and name for name in (session, agent)):
            raise SetupError("session and agent must be text that is not empty.")
        if inspect.iscoroutinefunction(on_hold):
            raise SetupError("on_hold must be a plain function, not an async one.")
        self._identity = {"session": session, "agent": agent}
        self._seconds = _wait_seconds(max_wait_seconds)
        self._on_hold = on_hold or (lambda held: _log.warning("%s", held.message))
        self._portal = _find_portal(url, given, credentials, allow_http is True)

    def govern(
        self,
        tool: str,
        input: Mapping[str, object],
        *,
        annotations: Mapping[str, object] | None = None,
        hold_reason: str | None = None,
    ) -> Outcome:
        """Decides, waits for a person if need be, and spends the approval.

        A fault is an outcome too. Ctrl-C withdraws the hold, and is raised again.
        """
        wait = self._begin(tool, input, annotations=annotations, hold_reason=hold_reason)
        try:
            outcome = wait.opening.result()
            if not outcome.is_held:
                return outcome
            self._on_hold(outcome)
            return wait.finish()
        except BaseException:
            wait.abandon()
            raise

    async def govern_async(
        self,
        tool: str,
        input: Mapping[str, object],
        *,
        annotations: Mapping[str, object] | None = None,
        hold_reason: str | None = None,
    ) -> Outcome:
        """As `govern`, for asyncio. Cancelling it withdraws the hold."""
        wait = self._begin(tool, input, annotations=annotations, hold_reason=hold_reason)
        try:
            outcome = await asyncio.wrap_future(wait.opening)
            if not outcome.is_held:
                return outcome
            self._on_hold(outcome)
            return await asyncio.wrap_future(_in_thread(wait.finish))
        except (Exception, asyncio.CancelledError):
            await asyncio.wrap_future(_in_thread(wait.abandon))
            raise
        except BaseException:
            # The loop is ending, or the coroutine is being closed, so nothing can be awaited.
            wait.abandon()
            raise

    def ask(
        self,
        tool: str,
        input: Mapping[str, object],
        *,
        key: str,
        max_wait_seconds: float | None = None,
        annotations: Mapping[str, object] | None = None,
        hold_reason: str | None = None,
    ) -> Outcome:
        """Decides without waiting. The same `key` and call give the same hold, in any process.

        It never spends an approval, so an approved call is only `ready` until `resume`. The hold
        lasts `max_wait_seconds`, or by default as long as the policy allows.
        """
        return self._ask_by_key(tool, input, key, max_wait_seconds, False, annotations, hold_reason)

    def resume(
        self,
        tool: str,
        input: Mapping[str, object],
        *,
        key: str,
        max_wait_seconds: float | None = None,
        annotations: Mapping[str, object] | None = None,
        hold_reason: str | None = None,
    ) -> Outcome:
        """As `ask`, but it spends the approval: `approved` exactly once, and then `denied`."""
        return self._ask_by_key(tool, input, key, max_wait_seconds, True, annotations, hold_reason)

    def report(
        self,
        outcome: Outcome,
        status: ResultStatus,
        *,
        exit_code: int | None = None,
        duration_ms: float | None = None,
        output: object = None,
    ) -> None:
        """Tells the portal what became of the action, as `wrap` does. It never waits or raises.

        Of `output`, only a SHA-256 is sent. A plainly allowed action needs no report, and gets
        none. The program's exit waits up to two seconds for the portal, and what is not delivered
        by then waits in the journal for the next call. A report that is lost is logged.
        """
        try:
            if not (outcome.grant if outcome.status == "allowed" else outcome.decision_id):
                return
            report = {
                "hold_id": outcome.hold_id,
                "decision_id": outcome.decision_id,
                "status": status,
                "exit_code": exit_code,
                "duration_ms": None if duration_ms is None else round(duration_ms),
                "output_sha256": _hash_output(output),
            }
            self._portal.results.send(report)
        except Exception as error:
            _log.warning("A result could not be sent: the client met a %s.", type(error).__name__)

    @overload
    def wrap(self, function: _Function) -> _Function: ...

    @overload
    def wrap(
        self,
        *,
        tool: str | None = None,
        omit: Collection[str] = (),
        annotations: Mapping[str, object] | None = None,
        hold_reason: str | None = None,
    ) -> Callable[[_Function], _Function]: ...

    def wrap(
        self,
        function: Callable[..., Any] | None = None,
        *,
        tool: str | None = None,
        omit: Collection[str] = (),
        annotations: Mapping[str, object] | None = None,
        hold_reason: str | None = None,
    ) -> Callable[..., Any]:
        """A decorator. The function runs only when it may, and otherwise raises `ActionRefused`.

        It runs with copies of its arguments as the reviewer saw them. `self`, `cls` and the
        parameters named in `omit`, such as a framework's context, are neither shown nor copied.
        How it ended is reported, if a person or a grant let it run.
        """
        options: _Json = {"annotations": annotations, "hold_reason": hold_reason}

        def decorate(run: Callable[..., Any]) -> Callable[..., Any]:
            parameters = _Parameters(run, omit)
            name = tool or run.__name__

            @functools.wraps(run)
            def governed(*args: Any, **kwargs: Any) -> Any:
                bound, input = parameters.freeze(args, kwargs)
                with _Run(self, self.govern(name, input, **options)) as running:
                    running.value = run(*bound.args, **bound.kwargs)
                return running.value

            @functools.wraps(run)
            async def governed_async(*args: Any, **kwargs: Any) -> Any:
                bound, input = parameters.freeze(args, kwargs)
                with _Run(self, await self.govern_async(name, input, **options)) as running:
                    running.value = await run(*bound.args, **bound.kwargs)
                return running.value

            return governed_async if inspect.iscoroutinefunction(run) else governed

        return decorate if function is None else decorate(function)

    def _begin(self, tool: str, input: Mapping[str, object], **more: object) -> _Wait:
        # With a key, a request whose reply was lost can be sent again.
        call = self._call(
            tool, input, key=uuid.uuid4().hex, wait=self._seconds, heartbeat=True, **more
        )
        return _Wait(self._portal, call, self._seconds)

    def _ask_by_key(
        self,
        tool: str,
        input: Mapping[str, object],
        key: str,
        max_wait_seconds: float | None,
        spend: bool,
        annotations: Mapping[str, object] | None,
        hold_reason: str | None,
    ) -> Outcome:
        if not isinstance(key, str):
            return _outcome("failed", "key must be text, such as the tool call's id.", {})
        call = self._call(
            tool,
            input,
            key=key,
            wait=max_wait_seconds,
            spend=spend,
            annotations=annotations,
            hold_reason=hold_reason,
        )
        try:
            return _outcome_of_reply(self._portal.decide(call))
        except Exception as error:
            return _outcome_of_error(error, {})

    def _call(self, tool: str, input: Mapping[str, object], **more: object) -> _Call:
        optional = {name: value for name, value in more.items() if value is not None}
        return _Call({"tool": tool, "input": input, **self._identity, **optional})


# Results

_RESULT_SECONDS = 2
_MOST_KEPT_RESULTS = 1000
# A portal that decides, and fails on results, is not sent the journal with every call.
_REST_SECONDS = 60
# These do their work later, or as they are read, and only their caller may read them.
_UNFINISHED = (Iterator, AsyncIterable, Awaitable, futures.Future)

# The journal's files that this process is sending for the first time.
_being_sent: set[Path] = set()


class _Run:
    """Lets a wrapped function run only if it may, and reports how it ended."""

    def __init__(self, holdpoint: Holdpoint, outcome: Outcome) -> None:
        self._holdpoint = holdpoint
        self._outcome = outcome
        self.value: Any = None

    def __enter__(self) -> _Run:
        if not self._outcome.may_run:
            raise ActionRefused(self._outcome)
        if self._outcome.grant:
            _log.info("%s", self._outcome.message)
        self._started = time.monotonic()
        return self

    def __exit__(self, error: type[BaseException] | None, *details: object) -> None:
        status = self._status(error)
        if status == "unknown":
            self._holdpoint.report(self._outcome, status)
            return
        duration_ms = (time.monotonic() - self._started) * 1000
        self._holdpoint.report(self._outcome, status, duration_ms=duration_ms, output=self.value)

    def _status(self, error: type[BaseException] | None) -> ResultStatus:
        if error is None:
            # Unlike isinstance, this runs none of a lazy object's own code.
            return "unknown" if issubclass(type(self.value), _UNFINISHED) else "succeeded"
        # LangGraph raises to pause a graph, or to hand over to another.
        if any(kind.__name__ == "GraphBubbleUp" for kind in error.__mro__):
            return "unknown"
        # Ctrl-C, a cancelled task and an exit are no Exception.
        return "failed" if issubclass(error, Exception) else "interrupted"


def _hash_output(output: object) -> str | None:
    """Of bytes as they are, a text's UTF-8, or any other value's compact JSON with sorted keys."""
    if output is None:
        return None
    try:
        if isinstance(output, (bytes, bytearray, memoryview)):
            return hashlib.sha256(output).hexdigest()
        text = output if isinstance(output, str) else _compact_json(_as_json(output, "output"))
        return hashlib.sha256(text.encode()).hexdigest()
    except Exception:
        return None


def _compact_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), sort_keys=True)


def _fingerprint(*parts: str | None) -> str:
    """FNV-1a, by which the Node clients name a journal. Its 64 bits give no token away."""
    value = 0xCBF29CE484222325
    for byte in _compact_json(parts).encode(errors="replace"):
        value = (value ^ byte) * 0x100000001B3 % 2**64
    return f"{value:016x}"


class _Results:
    """Sends results in the background. Each is in the journal until the portal has answered.

    The journal is the one that the Node clients keep, so any client of the credential delivers it.
    """

    def __init__(self, portal: _Portal, journal: str, credential: str) -> None:
        self._portal = portal
        self._journal = journal
        self._credential = credential
        self._rests_until = 0.0

    def send(self, report: _Json) -> None:
        path = self._keep(json.dumps(report).encode())

        def deliver() -> None:
            try:
                self._post(report, path)
            except (_Fault, OSError) as fault:
                if path is None:
                    _log.warning("A result could be neither sent nor kept. %s", fault)
            finally:
                if path:
                    _being_sent.discard(path)

        _before_exit(deliver)

    def send_journal(self) -> None:
        """For when the portal has just answered. It never waits or raises."""
        if time.monotonic() < self._rests_until:
            return
        with contextlib.suppress(OSError, RuntimeError):
            paths = sorted(set(self._folder().glob("*.result.json")) - _being_sent)
            if paths:
                self._rests_until = time.monotonic() + _REST_SECONDS
                _before_exit(lambda: self._send_kept(paths))

    def _send_kept(self, paths: list[Path]) -> None:
        """The first fault ends it, and leaves the rest for later."""
        for path in paths:
            try:
                report = json.loads(path.read_bytes())
            except FileNotFoundError:
                # Another client has delivered it meanwhile.
                continue
            except ValueError:
                # A power cut has left it empty.
                path.unlink(missing_ok=True)
                continue
            self._post(report, path)
        self._rests_until = 0.0

    def _post(self, report: _Json, path: Path | None) -> None:
        """It raises only if the report is worth sending again."""
        try:
            reply = self._portal.request_here("/v1/results", report, _RESULT_SECONDS)
            if "recorded" not in reply:
                raise self._portal.strange_reply()
        except _Fault as fault:
            if not fault.is_about_body:
                raise
            _log.warning("The portal did not take a result. %s", fault)
        if path:
            path.unlink(missing_ok=True)

    def _keep(self, content: bytes) -> Path | None:
        """None if the journal is full, or cannot be written to."""
        unique = f"{time.time_ns() // 1_000_000}-{uuid.uuid4().hex[:12]}"
        name = f"{unique}.{self._credential}.{len(content)}.result.json"
        try:
            folder = self._folder()
            for each in (folder.parents[2], folder.parents[1], folder.parent, folder):
                each.mkdir(mode=0o700, parents=True, exist_ok=True)
            if sum(".result." in other for other in os.listdir(folder)) >= _MOST_KEPT_RESULTS:
                return None
            draft = folder / f"{name}.draft"
            draft.touch(mode=0o600, exist_ok=False)
            draft.write_bytes(content)
            _being_sent.add(folder / name)
            return draft.rename(folder / name)
        except (OSError, RuntimeError):
            return None

    def _folder(self) -> Path:
        return _config_folder() / "journal" / self._journal / "waiting"


def _before_exit(work: Callable[[], None]) -> None:
    """Python waits at its exit for a thread that is no daemon, and this one soon stops waiting."""
    waited_for = ([_in_thread(work)], _RESULT_SECONDS)
    threading.Thread(target=futures.wait, args=waited_for, name="holdpoint", daemon=False).start()


# What is sent


class _Call:
    """A call as it stood when it was made, so that a spend repeats what was held."""

    def __init__(self, fields: _Json) -> None:
        self.spends = fields.get("spend", True)
        self._fields: _Json = {}
        self._fault: Exception | None = None
        try:
            self._fields = {name: _as_json(value, name) for name, value in fields.items()}
        except Exception as error:
            self._fault = error

    def body(self) -> _Json:
        if self._fault:
            raise self._fault
        return self._fields


_SHOWN_AS_TEXT = (PurePath, uuid.UUID, decimal.Decimal, datetime.date, datetime.time)
_DEEPEST = 100


def _as_json(value: object, path: str, depth: int = 0) -> Any:
    """A copy in JSON's types. What they cannot show is refused, as no reviewer could see it."""

    def members(pairs: Mapping[Any, object]) -> _Json:
        if not all(type(name) is str for name in pairs):
            raise _Fault(f"An action must be JSON, and {path} has a key that is not a str.")
        return {name: _as_json(one, f"{path}.{name}", depth + 1) for name, one in pairs.items()}

    if depth > _DEEPEST:
        raise _Fault(f"An action must be JSON, and this one has a cycle or over {_DEEPEST} levels.")
    if isinstance(value, enum.Enum):
        return _as_json(value.value, path, depth + 1)
    if value is None or isinstance(value, (str, int)):
        return value
    if isinstance(value, float) and math.isfinite(value):
        return value
    if isinstance(value, (list, tuple)):
        return [_as_json(one, f"{path}[{at}]", depth + 1) for at, one in enumerate(value)]
    if isinstance(value, Mapping):
        return members(value)
    if isinstance(value, _SHOWN_AS_TEXT):
        return str(value)
    if dataclasses.is_dataclass(type(value)):
        fields = dataclasses.fields(cast(Any, value))
        return members({field.name: getattr(value, field.name) for field in fields})
    if hasattr(type(value), "model_fields"):
        # A Pydantic model's own dump could leave fields out, or change them.
        return members({**vars(value), **(getattr(value, "model_extra", None) or {})})
    found = value if isinstance(value, float) else f"of the type {type(value).__name__}"
    raise _Fault(f"An action must be JSON, and {path} is {found}.")


def _is_json(value: object) -> bool:
    try:
        _as_json(value, "")
    except _Fault:
        return False
    return True


class _Parameters:
    """Turns a function's arguments into a tool's input."""

    def __init__(self, function: Callable[..., Any], omit: Collection[str]) -> None:
        if not (inspect.isfunction(function) or inspect.ismethod(function)):
            raise TypeError("wrap takes a function: put it directly above the def.")
        if inspect.isasyncgenfunction(function):
            raise TypeError("wrap cannot take an async generator: call govern_async within it.")
        self._signature = inspect.signature(function)
        names = list(self._signature.parameters)
        if isinstance(omit, str) or not set(omit) <= set(names):
            raise TypeError(f"omit must be a list of parameters of {function.__name__}.")
        self._omitted = {*omit, *({"self", "cls"} & set(names[:1]))}

    def freeze(self, args: tuple[Any, ...], kwargs: _Json) -> tuple[inspect.BoundArguments, _Json]:
        """Copies that nothing else can change during the wait, and the input that shows them."""
        bound = self._signature.bind(*args, **kwargs)
        passed = set(bound.arguments)
        bound.apply_defaults()
        input: _Json = {}
        try:
            for name, value in list(bound.arguments.items()):
                # A default such as a sentinel is the function's own, and no choice of its caller.
                if name in self._omitted or not (name in passed or _is_json(value)):
                    continue
                # Checked first, since deepcopy's own errors do not name the argument.
                _as_json(value, name)
                bound.arguments[name] = copy.deepcopy(value)
                shown = _as_json(bound.arguments[name], name)
                is_spread = self._signature.parameters[name].kind is inspect.Parameter.VAR_KEYWORD
                # Keywords stand beside the rest, as a policy's rules expect, unless one would hide
                # another argument.
                if is_spread and input.keys().isdisjoint(shown):
                    input.update(shown)
                else:
                    input[name] = shown
        except _Fault as fault:
            cause = f"{fault} Convert it, or name its parameter in wrap's omit."
            raise ActionRefused(_outcome("failed", cause, {})) from None
        return bound, input


# Waiting


class _Wait:
    """One governed call, from its first request until its hold is spent or withdrawn."""

    def __init__(self, portal: _Portal, call: _Call, seconds: float) -> None:
        self._portal = portal
        self._call = call
        self._seconds = seconds
        self._held: _Json = {}
        self._stopped: futures.Future[None] = futures.Future()
        # Nothing interrupts this request, since only its reply names the hold to withdraw.
        self.opening = _in_thread(self._open)

    def finish(self) -> Outcome:
        try:
            deadline = time.monotonic() + self._seconds
            self._await_decision(deadline)
            seconds = max(deadline - time.monotonic(), _RETRY_SECONDS)
            reply = self._portal.decide(self._call, seconds, self._stopped)
            if reply["decision"] == "require_approval":
                raise self._portal.strange_reply()
            outcome = _outcome_of_reply({**self._held, **reply})
        except Exception as error:
            outcome = _outcome_of_error(error, self._held)
        if not outcome.may_run and not self._stopped.done():
            self._withdraw()
        return outcome

    def abandon(self) -> None:
        self._stopped.set_result(None)
        self.opening.result()
        self._withdraw()

    def _open(self) -> Outcome:
        try:
            reply = self._portal.decide(self._call)
            if reply["decision"] == "require_approval":
                self._held = reply
            return _outcome_of_reply(reply)
        except Exception as error:
            return _outcome_of_error(error, {})

    def _await_decision(self, deadline: float) -> None:
        """Waits through outages, until the hold is no longer pending."""
        outage: _Fault | None = None
        while time.monotonic() < deadline:
            started = time.monotonic()
            try:
                if self._poll(min(_POLL_SECONDS, deadline - started)) != "pending":
                    return
                outage = None
            except _Fault as fault:
                if not fault.is_transient:
                    raise
                outage = fault
            futures.wait([self._stopped], max(0, min(started + 1, deadline) - time.monotonic()))
        raise outage or _Fault(f"The wait of {self._seconds:g} s is over.", "unanswered")

    def _poll(self, seconds: float) -> str:
        self._portal.request(f"{self._path()}/heartbeat", {}, _REPLY_SECONDS, self._stopped)
        path = f"{self._path()}?wait={seconds:.3f}"
        hold = self._portal.request(path, None, seconds + _RETRY_SECONDS, self._stopped)
        status = hold.get("status")
        if hold.get("id") != self._held["hold_id"] or not isinstance(status, str):
            raise self._portal.strange_reply()
        return status

    def _withdraw(self) -> None:
        if not self._held:
            return
        try:
            body = {"reason": "The agent stopped waiting."}
            self._portal.request_with_retries(f"{self._path()}/withdraw", body)
        except _Fault:
            # The hold still ends, once its heartbeats have stopped.
            pass

    def _path(self) -> str:
        return f"/v1/holds/{quote(self._held['hold_id'], safe='')}"


def _in_thread(work: Callable[[], _Result]) -> futures.Future[_Result]:
    """Not a pool, which a few long waits would fill, and which would delay the program's exit."""
    future: futures.Future[_Result] = futures.Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, name="holdpoint", daemon=True).start()
    return future


# Requests


class _Secret:
    """Text that shows in no repr, and that cannot be pickled into a checkpoint."""

    __slots__ = ("text",)

    def __init__(self, text: str) -> None:
        self.text = text

    def __deepcopy__(self, memo: object) -> _Secret:
        return self

    def __reduce__(self) -> NoReturn:
        raise TypeError("A Holdpoint cannot be pickled, since it holds a token: make it anew.")


_OPTIONAL_TEXTS = ("hold_id", "hold_url", "hold_status", "headline", "decided_by", "decided_reason")


class _Portal:
    """It uses http.client, which follows no redirect and finds no proxy by itself."""

    def __init__(
        self, url: SplitResult, token: _Secret, file: Path | None = None, gate: str | None = None
    ) -> None:
        """`file` and `gate` are those of a stored credential."""
        self.origin = f"{url.scheme}://{url.netloc}"
        self._url = url
        self._token = token
        # Over plain HTTP, a proxy that a variable names could forge a stored credential's answer.
        self._may_use_proxy = url.scheme == "https" or file is None
        owner = _Secret(os.path.abspath(file)) if file else token
        journal = _fingerprint(_usual_spelling(url), gate, owner.text)
        self.results = _Results(self, journal, _fingerprint(token.text))

    def decide(
        self,
        call: _Call,
        seconds: float = _RETRY_SECONDS,
        stopped: futures.Future[None] | None = None,
    ) -> _Json:
        reply = self.request_with_retries("/v1/calls", call.body(), seconds, stopped)
        decision = reply.get("decision")
        hold_status = reply.get("hold_status")
        if decision == "allow":
            is_sound = hold_status is None or (hold_status == "consumed" and call.spends)
        elif decision == "require_approval":
            is_sound = bool(reply.get("hold_id"))
        else:
            is_sound = decision == "deny"
        texts = [reply.get(name) for name in ("decision_id", "rule", "reason")]
        texts += [reply[name] for name in _OPTIONAL_TEXTS if reply.get(name) is not None]
        if not is_sound or not all(isinstance(text, str) for text in texts):
            raise self.strange_reply()
        self.results.send_journal()
        return reply

    def request_with_retries(
        self,
        path: str,
        body: _Json,
        seconds: float = _RETRY_SECONDS,
        stopped: futures.Future[None] | None = None,
    ) -> _Json:
        """Only for a request that does no harm when it arrives twice."""
        stopped = stopped or futures.Future()
        deadline = time.monotonic() + seconds
        delay = 0.1
        while True:
            try:
                return self.request(path, body, _REPLY_SECONDS, stopped)
            except _Fault as fault:
                if not fault.is_transient or time.monotonic() + delay > deadline:
                    raise
            futures.wait([stopped], delay)
            delay = min(2 * delay, 2)

    def request(
        self, path: str, body: _Json | None, seconds: float, stopped: futures.Future[None]
    ) -> _Json:
        """A thread sends it, since a socket's timeout covers no look-up or dripping reply."""
        interrupted = _Fault("The wait was interrupted.", "unanswered")
        if stopped.done():
            raise interrupted
        sending = _in_thread(lambda: self._exchange(path, body, seconds))
        either: list[futures.Future[Any]] = [sending, stopped]
        futures.wait(either, seconds, futures.FIRST_COMPLETED)
        if stopped.done():
            raise interrupted
        if not sending.done():
            raise self._unreachable("", "no answer in time")
        return self._read(*sending.result())

    def request_here(self, path: str, body: _Json, seconds: float) -> _Json:
        """In the caller's thread, since a program that is ending may be unable to start another."""
        return self._read(*self._exchange(path, body, seconds))

    def strange_reply(self) -> _Fault:
        return _Fault(f"{self.origin} answered, but not as a Holdpoint portal would.")

    def _read(self, status: int, content: bytes) -> _Json:
        try:
            reply = json.loads(content)
        except (ValueError, RecursionError):
            reply = None
        if status == 200 and isinstance(reply, dict):
            return reply
        if 300 <= status < 400:
            raise _Fault(
                f"{self.origin} answered with a redirect, which is never followed. "
                "Use the portal's own address, likely with https."
            )
        fields = reply if isinstance(reply, dict) else {}
        detail = fields.get("detail") or fields.get("error")
        if not isinstance(detail, str):
            detail = f"{self.origin} answered {status}, and not as a Holdpoint portal would."
        # A full server's 503 is an answer, and nginx's is not.
        is_outage = status in (502, 503, 504) and fields.get("decision") != "deny"
        raise _Fault(
            detail.replace(self._token.text, "[token]"),
            "unreachable" if is_outage else "failed",
            is_transient=status == 429 or status >= 500,
            is_about_body=status in (400, 409, 413, 422) or detail == "not_found",
        )

    def _exchange(self, path: str, body: _Json | None, seconds: float) -> tuple[int, bytes]:
        url = self._url
        proxy = _proxy_for(url) if self._may_use_proxy else None
        peer = proxy or url
        target = url.path.rstrip("/") + path
        headers = {"Content-Type": "application/json"}
        connection: http.client.HTTPConnection
        if url.scheme == "https":
            connection = http.client.HTTPSConnection(
                _host_of(peer), _port_of(peer), timeout=seconds, context=_tls_context()
            )
            if proxy:
                connection.set_tunnel(_host_of(url), _port_of(url), _login_of(proxy))
        else:
            connection = http.client.HTTPConnection(_host_of(peer), _port_of(peer), timeout=seconds)
            if proxy:
                target = self.origin + target
                headers.update(_login_of(proxy))
        try:
            connection.request(
                "GET" if body is None else "POST",
                target,
                None if body is None else json.dumps(body).encode(),
                {**headers, "Authorization": f"Bearer {self._token.text}"},
            )
            with connection.getresponse() as response:
                content = response.read(_LARGEST_REPLY)
                if response.length and len(content) < _LARGEST_REPLY:
                    raise http.client.IncompleteRead(b"")
                return response.status, content
        except (OSError, http.client.HTTPException) as error:
            way = f" through the proxy at {_host_of(proxy)}:{_port_of(proxy)}" if proxy else ""
            raise self._unreachable(way, _words_for(error)) from None
        finally:
            connection.close()

    def _unreachable(self, way: str, cause: str) -> _Fault:
        message = f"The portal at {self.origin} cannot be reached{way} ({cause})."
        return _Fault(message, "unreachable", is_transient=True)


def _words_for(error: Exception) -> str:
    """Never the other side's own text, which could quote the token or the proxy's password."""
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"{error.verify_message}; to trust your own authority, name it in SSL_CERT_FILE"
    refusal = re.match(r"Tunnel connection failed: (\d+)", str(error))
    if refusal:
        return f"it answered {refusal[1]}"
    return getattr(error, "strerror", None) or type(error).__name__


@functools.cache
def _tls_context() -> ssl.SSLContext:
    return ssl.create_default_context()


# Addresses and proxies


def _parse_url(text: object) -> SplitResult | None:
    if not isinstance(text, str) or not re.fullmatch(r"(?i)https?://[!-~]+", text.strip()):
        return None
    try:
        url = urlsplit(text.strip())
        return url if url.hostname and _port_of(url) else None
    except ValueError:
        return None


def _host_of(url: SplitResult) -> str:
    return url.hostname or ""


def _port_of(url: SplitResult) -> int:
    return url.port or (443 if url.scheme == "https" else 80)


def _usual_spelling(url: SplitResult) -> str:
    usual_port = ":443" if url.scheme == "https" else ":80"
    return f"{url.scheme}://{url.netloc.lower().removesuffix(usual_port)}{url.path.rstrip('/')}"


def _is_this_machine(url: SplitResult) -> bool:
    try:
        address = ipaddress.ip_address(_host_of(url))
    except ValueError:
        # A name under .localhost is left out, since it may be sent to DNS.
        return _host_of(url) == "localhost"
    address = getattr(address, "ipv4_mapped", None) or address
    return address.is_loopback or address.is_unspecified


def _proxy_for(url: SplitResult) -> SplitResult | None:
    """The variables are read as curl reads them. A request to this machine takes no proxy."""
    name = f"{url.scheme}_proxy"
    setting = _variable(name) or _variable(name.upper())
    if not setting or _is_this_machine(url) or _host_of(url).endswith(".localhost"):
        return None
    exempt = (_variable("no_proxy") or _variable("NO_PROXY")).lower()
    if any(_covers(entry, url) for entry in re.findall(r"[^\s,]+", exempt)):
        return None
    proxy = _parse_url(setting if "://" in setting else f"http://{setting}")
    # http.client cannot speak TLS to a proxy.
    if not proxy or proxy.scheme != "http" or proxy.path.strip("/") + proxy.query + proxy.fragment:
        raise _Fault(f"{name.upper()} must be an http:// URL, with any password percent-encoded.")
    return proxy


def _covers(entry: str, url: SplitResult) -> bool:
    """An entry is `*`, a domain with all below it, an address or a range, perhaps with a port."""
    if entry == "*":
        return True
    with_port = re.fullmatch(r"(\[.*\]|[^:]*):(\d+)", entry)
    if with_port and int(with_port[2]) != _port_of(url):
        return False
    name = with_port[1] if with_port else entry
    host = _host_of(url).rstrip(".")
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        domain = name.lstrip("*").strip(".")
        return host == domain or host.endswith(f".{domain}")
    try:
        return address in ipaddress.ip_network(re.sub(r"[\[\]]", "", name), strict=False)
    except ValueError:
        return False


def _login_of(proxy: SplitResult) -> dict[str, str]:
    if proxy.username is None:
        return {}
    login = unquote(f"{proxy.username}:{proxy.password or ''}").encode()
    return {"Proxy-Authorization": f"Basic {base64.b64encode(login).decode()}"}


# Settings


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()


def _config_folder() -> Path:
    return Path(_variable("XDG_CONFIG_HOME") or Path.home() / ".config", "holdpoint")


def _wait_seconds(given: float | None) -> float:
    seconds = given
    if seconds is None:
        text = _variable("HOLDPOINT_MAX_WAIT") or str(_USUAL_WAIT_SECONDS)
        seconds = float(text) if re.fullmatch(r"\d+(\.\d+)?", text) else math.nan
    if not isinstance(seconds, (int, float)) or not 0 <= seconds <= _LONGEST_WAIT_SECONDS:
        source = "HOLDPOINT_MAX_WAIT" if given is None else "max_wait_seconds"
        raise SetupError(f"{source} must be a number of seconds from 0 to {_LONGEST_WAIT_SECONDS}.")
    return seconds


def _find_portal(
    url: str | None,
    token: _Secret | None,
    credentials: str | os.PathLike[str] | None,
    allow_http: bool,
) -> _Portal:
    """A token is never paired with an address from another source, which could be anyone's."""
    if url is not None or token is not None:
        if url is None or token is None or credentials is not None:
            raise SetupError("Give both url and token, or credentials, or none of them.")
        return _Portal(_usable_url(url, "url", allow_http), _usable_token(token, "token"))
    named = credentials or _variable("HOLDPOINT_CREDENTIALS")
    if named:
        return _stored_portal([Path(named)], allow_http)
    token = _token_of_variables()
    if token:
        source = "With HOLDPOINT_TOKEN set, HOLDPOINT_URL"
        # People paste the address of whichever page they have open.
        origin = _usable_url(_variable("HOLDPOINT_URL"), source, allow_http)._replace(path="")
        return _Portal(origin, _usable_token(token, "HOLDPOINT_TOKEN"))
    folder = _config_folder()
    # Each coding agent has a file of its own, named after it.
    of_agents = [path for path in sorted(folder.glob("*.json")) if _may_be_credential(path)]
    return _stored_portal([folder / "credentials.json", *of_agents], allow_http)


def _may_be_credential(path: Path) -> bool:
    """The folder holds settings and notes too. One that cannot be read gets its own error."""
    try:
        return b'"agent_credential"' in path.read_bytes()
    except OSError:
        return path.name != "hook.json"


def _token_of_variables() -> _Secret | None:
    token = _Secret(_variable("HOLDPOINT_TOKEN"))
    if not _variable("HOLDPOINT_TOKEN_FILE"):
        return token if token.text else None
    if token.text:
        raise SetupError("Set HOLDPOINT_TOKEN or HOLDPOINT_TOKEN_FILE, not both.")
    # The name is left out, since it may be the secret itself, put in the wrong setting.
    return _read_secret(Path(_variable("HOLDPOINT_TOKEN_FILE")), "HOLDPOINT_TOKEN_FILE")


def _read_secret(path: Path, source: str) -> _Secret:
    try:
        return _Secret(path.read_text("utf-8-sig").strip())
    except OSError as error:
        cause = f"cannot be read ({error.strerror})"
    except ValueError:
        cause = "is not text in UTF-8"
    # Raised out here, so that it does not carry the first error, which holds the file's bytes.
    raise SetupError(f"{source} {cause}.")


def _stored_portal(paths: list[Path], allow_http: bool) -> _Portal:
    path = next((one for one in paths if os.path.exists(one)), None)
    if path is None:
        raise SetupError(
            f"There is no credential in {paths[0]}: run the connect line from the portal's Gates "
            "page, or set HOLDPOINT_URL and HOLDPOINT_TOKEN."
        )
    version, url, token, gate, allows_http = _parse_credentials(_read_secret(path, str(path)))
    if isinstance(version, int) and version > 1:
        raise SetupError(f"{path} was written by a newer Holdpoint: upgrade this client.")
    if version != 1:
        raise SetupError(f"{path} is no credential: run connect again with a new one-time token.")
    return _Portal(
        _usable_url(url, f"In {path}, core_url", allow_http or allows_http),
        _usable_token(token, f"In {path}, agent_credential"),
        path,
        gate,
    )


def _parse_credentials(content: _Secret) -> tuple[object, object, _Secret, str | None, bool]:
    try:
        fields = dict(json.loads(content.text))
    except (ValueError, TypeError):
        fields = {}
    token = _Secret(fields.get("agent_credential", ""))
    gate = fields["gate"].get("id") if isinstance(fields.get("gate"), dict) else None
    return fields.get("v"), fields.get("core_url"), token, gate, fields.get("allow_http") is True


def _usable_token(token: _Secret, source: str) -> _Secret:
    form = r"\s*rfx_(gate|ac)_[A-Za-z0-9_-]+\s*"
    if not isinstance(token.text, str) or not re.fullmatch(form, token.text):
        raise SetupError(
            f"{source} must be a gate token or an agent credential, "
            "which start with rfx_gate_ and rfx_ac_."
        )
    return _Secret(token.text.strip())


def _usable_url(text: object, source: str, allow_http: bool) -> SplitResult:
    url = _parse_url(text)
    if not url or "@" in url.netloc:
        raise SetupError(
            f"{source} must be the portal's http or https address, such as http://localhost:3000."
        )
    is_allowed = allow_http or _variable("HOLDPOINT_ALLOW_HTTP") == "1"
    # The portal's answers are not signed, so only TLS or the loopback interface keeps them genuine.
    if url.scheme == "http" and not _is_this_machine(url) and not is_allowed:
        raise SetupError(
            f"http://{url.netloc} is plain HTTP to another machine, where anyone on the path could "
            "forge an approval. Connect to an https address. Or, if you trust that network, as "
            "between a container and its host, set HOLDPOINT_ALLOW_HTTP=1."
        )
    return url
