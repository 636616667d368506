"""A tool that keeps the whole contract, written from spec/ with Python's standard library alone."""
import fcntl, hashlib, json, os, re, signal, sys, time

TEXT, COUNT, SWITCH = {"type": "string"}, {"type": "integer"}, {"type": "boolean"}
TEXTS = {"type": "array", "items": TEXT}
SECRET = {**TEXT, "x-secret": True}
TOKEN = {**SECRET, "x-env": "NOTES_TOKEN"}
FOLDER = {**TEXT, "x-path": True}
EXITS = {"INVALID_ARGUMENTS": 2, "INPUT_TOO_LARGE": 2, "INTERNAL": 4, "OUTPUT_TOO_LARGE": 4, "TIMEOUT": 4}
SWITCHES = {"json", "describe", "quiet", "debug", "help", "version"}
VALUES = {"format", "schema-version", "input", "fields", "timeout", "max-output"}
UNSAFE = "\x7f-\x9f\u2028\u2029\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069"
COMMANDS = {}


class Failure(Exception):
    def __init__(self, code, message, exit=None):
        self.code, self.message, self.exit = code, message, exit or EXITS.get(code, 3)


class run:
    format, operation, flags, started, count = "text", "notes", {}, False, 0
    warnings, meta, partial = [], {}, None


def usage(message):
    return Failure("INVALID_ARGUMENTS", message)


def record(*optional, **fields):
    return {"type": "object", "properties": fields, "required": [name for name in fields if name not in optional]}


def command(path, input, output, positional=(), examples=(), errors=(), effect="read", **more):
    def declare(handler):
        COMMANDS[path] = handler, {
            "path": path.split(), "operation": ".".join(["notes", *path.split()]), "schemaVersion": "1",
            "summary": path, "effect": effect, "input": input, "positional": list(positional), "output": output,
            "errors": {code: {"exit": 3, "retryable": False} for code in errors},
            "examples": [{"args": args} for args in examples], **more}
    return declare


# Writing

def well_formed(text):
    return re.sub("[\ud800-\udfff]", "\ufffd", text)


def escaped(match):
    return "\\u%04x" % ord(match[0])


def encode(value):
    text = well_formed(json.dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":")))
    return (re.sub(f"[{UNSAFE}]", escaped, text) + "\n").encode()


def visible(text):
    return (re.sub(f"[\0-\x1f{UNSAFE}]", escaped, well_formed(text)) + "\n").encode()


def write(data):
    try:
        while data:
            data = data[os.write(1, data):]
    except BrokenPipeError:
        os._exit(141)
    except OSError:
        os._exit(4)


def emit(type, **fields):
    if run.format != "ndjson":
        return
    if not run.started:
        run.started = True
        write(encode({"type": "started", "schemaVersion": "1", "operation": run.operation}))
    write(encode({"type": type, **fields}))


def warn(code, message):
    run.warnings.append(f"{code}: {message}")
    emit("warning", code=code, message=message)
    if "quiet" not in run.flags:
        os.write(2, visible(f"warning: {code}: {message}"))


def progress(completed):
    run.count = completed
    emit("progress", completed=completed)


def envelope(data, error):
    problem = error and {"code": error.code, "message": error.message, "retryable": error.code == "OPERATION_IN_PROGRESS"}
    answer = {"schemaVersion": "1", "operation": run.operation, "ok": not error, "data": data, "error": problem}
    return {**answer, "warnings": run.warnings, **({"meta": run.meta} if run.meta else {})}


def finish(data, error=None):
    signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGTERM, signal.SIGALRM})
    if error and run.partial and error.exit < 128:
        data, error.exit = run.partial, 5
    result = envelope(data, error)
    if run.format == "json":
        write(encode(result))
    elif run.format == "ndjson" and error and error.exit != 5:
        emit("failed", result=result)
    elif run.format == "ndjson":
        emit("completed", completed=run.count, failed=0, result=result)
    elif error:
        os.write(2, visible(f"error: {error.message}"))
    elif "mediaType" not in data:
        for name, value in data.items():
            write(visible(f"{name}: {' '.join(map(str, value)) if isinstance(value, list) else value}"))
    os._exit(error.exit if error else 0)


def narrowed(value, schema):
    if "fields" not in run.flags:
        return value
    names = run.flags["fields"].split(",")
    if set(names) - set(schema["properties"]):
        raise usage("The fields are " + ", ".join(schema["properties"]))
    return {name: value[name] for name in value if name in names}


def listed(items, schema):
    limit, version = run.flags.get("limit", "100"), digest(items)
    start, _, made_for = run.flags.get("cursor", f"0-{version}").partition("-")
    if not re.fullmatch(r"[1-9]\d*|all", limit):
        raise usage("The limit is not a count.")
    if not start.isdigit() or made_for != version:
        raise usage("The cursor is for another list.")
    whole = limit == "all" or (run.format == "ndjson" and not {"limit", "cursor"} & set(run.flags))
    start = int(start)
    end = len(items) if whole else start + int(limit)
    page = [narrowed(item, schema) for item in items[start:end]]
    if end < len(items):
        run.meta["nextCursor"] = f"{end}-{version}"
    for item in page:
        emit("item", data=item)
    run.count = len(page)
    return {"items": [] if run.format == "ndjson" else page}


def list_command(path, input, item, **more):
    return command(path, input, record(items={"type": "array", "items": item}), item=item, list=True, **more)


# Commands that read

def names_in(folder):
    if not os.path.isdir(os.path.expanduser(folder)):
        raise Failure("FOLDER_MISSING", f"There is no folder {folder}")
    return sorted(os.listdir(os.path.expanduser(folder)))


def read(path):
    with open(path, "rb") as file:
        return file.read()


@command("count", record("min", folder=FOLDER, min=COUNT), record(notes=COUNT, names=TEXTS, unit={**TEXT, "x-trust": "trusted"}),
         ["folder"], [["drafts"]], ["FOLDER_MISSING"])
def count(folder, min=0):
    names = []
    for index, name in enumerate(names_in(folder)):
        size = os.path.getsize(os.path.join(folder, name))
        if size == 0:
            warn("EMPTY_NOTE", f"{name} is empty")
        names += [name] if size >= min else []
        progress(index + 1)
    return {"notes": len(names), "names": names, "unit": "notes"}


@list_command("list", record(folder=FOLDER), record(name=TEXT), positional=["folder"], examples=[["drafts"]], errors=["FOLDER_MISSING"])
def list_notes(folder):
    return [{"name": name} for name in names_in(folder)]


@command("where", record(folder=FOLDER), record(folder=TEXT), ["folder"], [["~/inbox"]])
def where(folder):
    return {"folder": os.path.expanduser(folder)}


@command("show", record(note=FOLDER), record("text", mediaType=TEXT, bytes=COUNT, text=TEXT), ["note"], [["keep.txt"]],
         ["NOTE_MISSING"], content={"mediaType": "text/plain"})
def show(note):
    if not os.path.isfile(note):
        raise Failure("NOTE_MISSING", f"There is no note {note}")
    content = read(note)
    if run.format == "text":
        write(content)
    emit("item", data={"text": content.decode()})
    return {"mediaType": "text/plain", "bytes": len(content), **({"text": content.decode()} if run.format == "json" else {})}


@command("dump", record(), record(lines=TEXTS), examples=[[]])
def dump():
    return {"lines": ["x" * 100] * 1000}


@command("wait", record(), record(rounds=COUNT), examples=[[]])
def wait():
    for done in range(12):
        progress(done)
        time.sleep(0.4)
    return {"rounds": 12}


@command("login", record(token=TOKEN), record(user=TEXT, session=SECRET), examples=[[]])
def login(token):
    return {"user": "writer", "session": "[redacted]"}


# Effects

def digest(value):
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]


def state():
    return os.path.join(os.environ.get("SOBRE_STATE") or os.path.expanduser("~/.local/state"), "notes")


def journal(key):
    return os.path.join(state(), digest(key) + ".json")


def load(key):
    return json.loads(read(journal(key))) if os.path.exists(journal(key)) else None


def stored(key):
    operation = load(key)
    if not operation:
        raise Failure("OPERATION_NOT_FOUND", f"There is no operation {key}")
    return operation


def all_operations():
    files = [name for name in os.listdir(state()) if name.endswith(".json")] if os.path.isdir(state()) else []
    operations = [json.loads(read(os.path.join(state(), name))) for name in files]
    return sorted(operations, key=lambda operation: operation["startedAt"], reverse=True)


def save(operation, status):
    now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    operation.update(status=status, updatedAt=now, startedAt=operation.get("startedAt", now))
    with open(journal(operation["id"]) + ".tmp", "w") as file:
        json.dump(operation, file)
    os.replace(file.name, journal(operation["id"]))


def lock():
    try:
        os.makedirs(state(), 0o700, exist_ok=True)
        held = os.open(os.path.join(state(), "lock"), os.O_CREAT | os.O_WRONLY, 0o600)
    except OSError:
        raise Failure("STATE_UNAVAILABLE", "The state cannot be opened.")
    try:
        fcntl.flock(held, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise Failure("OPERATION_IN_PROGRESS", "Another process is at work.")


def approved(plan):
    """Whether to go on to the steps."""
    run.meta["planDigest"] = plan
    if run.flags.get("expect-plan", plan) != plan:
        raise Failure("PLAN_CHANGED", "The plan has changed.")
    if not any(run.flags.get(name) for name in ("dry-run", "yes", "expect-plan")):
        raise Failure("CONFIRMATION_REQUIRED", "Confirm with --yes.")
    return not run.flags.get("dry-run")


def move(source, target):
    if os.path.exists(source):
        os.makedirs(os.path.dirname(target), exist_ok=True)
        os.rename(source, target)


def shown(moves):
    return [{"from": step["from"], "to": step["to"]} for step in moves]


def carry_out(operation):
    run.meta["operationId"] = operation["id"]
    run.count = len(operation["moves"])
    if operation["status"] == "completed":
        run.meta["replayed"] = True
        return
    save(operation, "interrupted")
    for step in operation["moves"][operation["done"]:]:
        move(step["from"], step["to"])
        time.sleep(float(os.environ.get("STEP_SECONDS", 0)))
        operation["done"] += 1
        run.partial = {"dryRun": False, "moves": shown(operation["moves"][:operation["done"]]), "number": 7}
        save(operation, "interrupted")
        progress(operation["done"])
    save(operation, "completed")


def refuse_undone(operation):
    if operation["status"] in ("undone", "partly-undone"):
        raise Failure("OPERATION_UNDONE", "The operation was undone.")


def plan_archive(folder):
    return [{"from": f"{folder}/{name}", "to": f"archive/{name}", "hash": digest(read(f"{folder}/{name}").hex())} for name in names_in(folder)]


@command("archive", record(folder=FOLDER, token=TOKEN),
         record("receipt", dryRun=SWITCH, moves={"type": "array", "items": record(**{"from": TEXT, "to": TEXT})}, number=COUNT,
                receipt={**SECRET, "x-reveal": True}),
         ["folder"], [["drafts"]], ["FOLDER_MISSING", "STATE_UNAVAILABLE"], "destructive", undoable=True, assigned=["number"])
def archive(folder, token):
    dry = bool(run.flags.get("dry-run"))
    if not dry:
        lock()
    key = run.flags.get("operation-id") or next(f"op-{n}" for n in range(1, 10**9) if not load(f"op-{n}"))
    operation = load(key)
    if operation and operation["input"] != {"folder": folder}:
        raise Failure("OPERATION_ID_REUSED", "The key belongs to another input.")
    if not operation:
        moves = plan_archive(folder)
        operation = {"id": key, "input": {"folder": folder}, "moves": moves, "done": 0, "status": "interrupted"}
        operation["planDigest"] = digest([folder, moves])
    refuse_undone(operation)
    result = {"dryRun": dry, "moves": shown(operation["moves"])}
    if not approved(operation["planDigest"]):
        run.meta["unknown"] = ["data.number"]
        return result
    is_first = operation["status"] != "completed"
    carry_out(operation)
    if is_first:
        run.meta["revealed"] = ["data.receipt"]
    return {**result, "number": 7, "receipt": digest(key) if is_first else "[redacted]"}


SUMMARY = {"id": TEXT, "command": TEXT, "status": TEXT, "startedAt": TEXT, "updatedAt": TEXT}
BY_KEY = {"positional": ["id"], "errors": ["OPERATION_NOT_FOUND", "STEP_CONFLICT", "STATE_UNAVAILABLE"]}
TALLY = record(dryRun=SWITCH, id=TEXT, done=COUNT, failed=COUNT, steps=TEXTS)


def summary(operation):
    return {name: {"command": "archive", **operation}[name] for name in SUMMARY}


def descriptions(operation):
    return [f"move {step['from']}" for step in operation["moves"]]


def tally(operation):
    steps = descriptions(operation)
    return {"dryRun": bool(run.flags.get("dry-run")), "id": operation["id"], "done": len(steps), "failed": 0, "steps": steps}


@list_command("operations list", record("status", status=TEXT), record(**SUMMARY))
def operations_list(status=None):
    return [summary(operation) for operation in all_operations() if status in (None, operation["status"])]


@command("operations show", record(id=TEXT), record(**SUMMARY, input={"type": "object"}, planDigest=TEXT, steps={"type": "array"}), **BY_KEY)
def operations_show(id):
    operation = stored(id)
    steps = [{"number": index + 1, "step": text, "status": "done" if index < operation["done"] else "pending"}
             for index, text in enumerate(descriptions(operation))]
    return {**summary(operation), "input": operation["input"], "planDigest": operation["planDigest"], "steps": steps}


@command("operations resume", record(id=TEXT), TALLY, effect="destructive", **BY_KEY)
def operations_resume(id):
    refuse_undone(stored(id))
    if approved(stored(id)["planDigest"]):
        lock()
        carry_out(stored(id))
    return tally(stored(id))


@command("operations undo", record(id=TEXT), TALLY, effect="destructive", **BY_KEY)
def operations_undo(id):
    if approved(digest(["undo", stored(id)["moves"]])):
        lock()
        undo(stored(id))
    return tally(stored(id))


def undo(operation):
    run.meta["operationId"] = operation["id"]
    if operation["status"] == "undone":
        run.meta["replayed"] = True
        return
    steps = [step for step in reversed(operation["moves"]) if os.path.exists(step["to"])]
    if any(os.path.exists(step["from"]) or digest(read(step["to"]).hex()) != step["hash"] for step in steps):
        raise Failure("STEP_CONFLICT", "A note has changed since.")
    save(operation, "partly-undone")
    for step in steps:
        move(step["to"], step["from"])
    save(operation, "undone")


@command("operations prune", record("ids", "olderThan", ids=TEXTS, olderThan=TEXT), record(dryRun=SWITCH, pruned=COUNT, ids=TEXTS),
         ["ids"], errors=BY_KEY["errors"], effect="destructive")
def operations_prune(ids=(), olderThan="0s"):
    latest = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() - quantity(olderThan, TIMES)))
    chosen = [stored(key) for key in ids] or [one for one in all_operations() if one["status"] in ("completed", "undone")]
    keys = [operation["id"] for operation in chosen if operation["updatedAt"] <= latest]
    if approved(digest(keys)):
        lock()
        for key in keys:
            os.remove(journal(key))
    return {"dryRun": bool(run.flags.get("dry-run")), "pruned": len(keys), "ids": keys}


# Reading the command line

TIMES = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400}
SIZES = {"": 1, "b": 1, **{unit + end: base ** power for power, unit in enumerate("kmg", 1) for end, base in (("b", 1000), ("ib", 1024), ("", 1024))}}


def quantity(text, units):
    match = re.fullmatch(r"(\d+(?:\.\d+)?)([a-z]*)", text.lower())
    if not match or match[2] not in units:
        raise usage(f"{text} is not an amount.")
    return float(match[1]) * units[match[2]]


def boolean(text):
    if text.lower() not in ("true", "1", "yes", "on", "false", "0", "no", "off"):
        raise usage(f"{text} is neither true nor false.")
    return text.lower() in ("true", "1", "yes", "on")


def kebab(name):
    return re.sub("[A-Z]", lambda letter: "-" + letter[0].lower(), name)


def choose_format(words):
    for word, following in zip(words, words[1:] + [""]):
        if word == "--":
            break
        named = "json" if word == "--json" else following if word == "--format" else word[9:] if word.startswith("--format=") else ""
        if named in ("text", "json", "ndjson"):
            run.format = named


def parse(words, entry):
    properties = entry.get("input", record())["properties"]
    values = VALUES | {kebab(name) + "-file" * schema.get("x-secret", False) for name, schema in properties.items()}
    switches = SWITCHES | {"dry-run"}
    if entry.get("effect", "read") != "read":
        switches, values = switches | {"yes"}, values | {"expect-plan", "operation-id"}
    if entry.get("list"):
        values |= {"limit", "cursor"}
    positionals = []
    while words:
        word = words.pop(0)
        name, joined, value = word[2:].partition("=")
        if word == "--":
            return positionals + words
        if not word.startswith("--"):
            positionals.append(word)
            continue
        if name in switches:
            value = boolean(value) if joined else True
        elif name not in values:
            raise usage(f"There is no flag --{name}")
        elif not joined:
            if not words:
                raise usage(f"--{name} needs a value.")
            value = words.pop(0)
        if run.flags.setdefault(name, value) != value:
            raise usage(f"--{name} has two values.")
    return positionals


def depth(value):
    members = value.values() if isinstance(value, dict) else value if isinstance(value, list) else None
    return 0 if members is None else 1 + max(map(depth, members), default=0)


def input_object(file):
    try:
        text = (sys.stdin.buffer if file == "-" else open(file, "rb")).read(2**24 + 1)
        if len(text) > 2**24:
            raise Failure("INPUT_TOO_LARGE", "The input is too large.")
        value = json.loads(text)
        if depth(value) > 64:
            raise RecursionError
    except RecursionError:
        raise Failure("INPUT_TOO_LARGE", "The input is too deep.")
    except (ValueError, OSError):
        raise usage("The input is not JSON.")
    if not isinstance(value, dict):
        raise usage("The input is not an object.")
    return value


def gather(entry, positionals):
    properties, names = entry["input"]["properties"], entry["positional"]
    if names and properties[names[-1]]["type"] == "array" and positionals:
        positionals = [positionals]
    if len(positionals) > len(names):
        raise usage("There are too many arguments.")
    typed = dict(zip(names, positionals))
    for name, schema in properties.items():
        if kebab(name) in run.flags:
            text = run.flags[kebab(name)]
            typed[name] = int(text) if schema == COUNT and text.isdigit() else text
        if name + "-file" in run.flags:
            typed[name] = read(run.flags[name + "-file"]).decode().strip()
    ambient = {name: os.environ[schema["x-env"]] for name, schema in properties.items() if schema.get("x-env", "") in os.environ}
    given = input_object(run.flags["input"]) if "input" in run.flags else {}
    input = {**ambient, **given, **typed}
    for name, value in input.items():
        if name not in properties:
            raise usage(f"There is no input {name}")
        if type(value) is not {"string": str, "integer": int, "array": list}[properties[name]["type"]]:
            raise usage(f"{name} has the wrong type.")
    for name in entry["input"]["required"]:
        if name not in input:
            raise usage(f"{name} is missing.")
    return input


def manifest(entry):
    # Tests list only the commands that they are about.
    entries = [one for path, (_, one) in COMMANDS.items() if path.split()[0] in os.environ.get("COMMANDS", path).split()]
    return {"contract": "1", "name": "notes", "version": "1.0.0", "commands": [entry] if entry else entries}


def main(words):
    choose_format(words)
    path = next((path for path in COMMANDS if words[:len(path.split())] == path.split()), "")
    handler, entry = COMMANDS.get(path, (None, {}))
    run.operation = entry.get("operation", "notes")
    positionals = parse(words[len(path.split()):], entry)
    if run.flags.get("format", "text") not in ("text", "json", "ndjson"):
        raise usage("There is no such format.")
    if "timeout" in run.flags:
        signal.setitimer(signal.ITIMER_REAL, quantity(run.flags["timeout"], TIMES))
    if run.flags.get("describe"):
        run.format = run.format.replace("text", "json")
        return manifest(entry)
    if run.flags.get("help"):
        return {"help": "Commands: " + ", ".join(COMMANDS)}
    if run.flags.get("version"):
        return {"name": "notes", "version": "1.0.0"}
    if not handler:
        raise usage("There is no such command.")
    if run.flags.get("schema-version", "1") != "1":
        raise Failure("UNSUPPORTED_SCHEMA_VERSION", "Only version 1 is served.")
    cap = quantity(run.flags.get("max-output", "64MiB"), SIZES)
    narrowed({}, entry.get("item", entry["output"]))
    result = handler(**gather(entry, positionals))
    data = listed(result, entry["item"]) if entry.get("list") else narrowed(result, entry["output"])
    if len(encode(envelope(data, None))) > cap and "operationId" not in run.meta:
        raise Failure("OUTPUT_TOO_LARGE", "The answer is too large.")
    return data


def interrupted(number, _frame):
    raise Failure("TIMEOUT", "Time ran out.") if number == signal.SIGALRM else Failure("CANCELLED", "Cancelled.", 128 + number)


try:
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGALRM):
        signal.signal(number, interrupted)
    finish(main(sys.argv[1:]))
except Failure as failure:
    finish(None, failure)
except Exception:
    finish(None, Failure("INTERNAL", "The tool has a bug."))
