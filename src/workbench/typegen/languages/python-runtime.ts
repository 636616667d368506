// The parts of a Python client that are the same for every tool. They need Python 3.10, and no package.

export const PYTHON_IMPORTS = [
  ...["builtins", "contextlib", "json", "os", "subprocess", "tempfile"].map((name) => `import ${name}`),
  "from typing import Generator, Generic, Mapping, Sequence",
];

export const PYTHON_CONTRACT = `
DataT = TypeVar("DataT")
ItemT = TypeVar("ItemT")


def _same(value: Any) -> Any:
    return value


def _nullable(read: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda value: None if value is None else read(value)


def _array(read: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda values: [read(value) for value in values]


def _map(read: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda values: {key: read(value) for key, value in values.items()}


def _without_secrets(value: Any, *secrets: str) -> str:
    shown = {name: "[redacted]" if name in secrets and field is not None else field for name, field in vars(value).items()}
    return f"{type(value).__name__}({', '.join(f'{name}={field!r}' for name, field in shown.items())})"


class ToolEnvelope(Generic[DataT]):
    "The answer of a command in --format json. A failure has no data, unless it did part of its work or delivers a report."

    def __init__(self, raw: dict, read_data: Callable[[Any], DataT] = _same) -> None:
        self.schema_version: str = raw["schemaVersion"]
        self.operation: str = raw["operation"]
        self.ok: bool = raw["ok"]
        self.error: ToolError | None = _nullable(ToolError.from_dict)(raw["error"])
        self.warnings: list[str] = raw["warnings"]
        self.meta: ToolMeta | None = _nullable(ToolMeta.from_dict)(raw.get("meta"))
        self.raw_data: Any = raw["data"]
        self.data: DataT | None = None
        try:
            self.data = _nullable(read_data)(raw["data"])
        except (AssertionError, AttributeError, KeyError, TypeError):
            if self.ok:
                raise


class ToolEvent(Generic[DataT, ItemT]):
    "One line of --format ndjson. A member that its type lacks is None. Skip types that you do not know."

    def __init__(self, raw: dict, read_data: Callable[[Any], DataT] = _same, read_item: Callable[[Any], ItemT] = _same) -> None:
        def field(name: str, *types: str) -> Any:
            return raw.get(name) if raw["type"] in types else None

        self.raw = raw
        self.type: str = raw["type"]
        self.schema_version: str | None = field("schemaVersion", "started")
        self.operation: str | None = field("operation", "started")
        self.operation_id: str | None = field("operationId", "started")
        self.completed: float | None = field("completed", "progress", "completed")
        self.total: float | None = field("total", "progress")
        self.failed: int | None = field("failed", "completed")
        self.code: str | None = field("code", "warning")
        self.message: str | None = field("message", "warning")
        self.item: ItemT | None = _nullable(read_item)(field("data", "item"))
        result = field("result", "completed", "failed")
        self.result: ToolEnvelope[DataT] | None = None if result is None else ToolEnvelope(result, read_data)


@dataclass(frozen=True, kw_only=True)
class CallOptions:
    "The standard flags of one call. The timeout is in seconds."

    dry_run: bool = False
    expect_plan: str | None = None
    yes: bool = False
    operation_id: str | None = None
    limit: int | None = None
    cursor: str | None = None
    timeout: float | None = None

    def _flags(self) -> list[str]:
        switches = {"dry-run": self.dry_run, "yes": self.yes}
        values = {"expect-plan": self.expect_plan, "operation-id": self.operation_id, "limit": self.limit, "cursor": self.cursor}
        return [
            *(f"--{name}" for name, is_on in switches.items() if is_on),
            *(f"--{name}={value}" for name, value in values.items() if value is not None),
        ]
`;

export const PYTHON_CALLS = `
    "Calls the tool through sobre run. Give it the words that start the tool."

    def __init__(
        self,
        *tool: str,
        sobre: Sequence[str] = ("sobre", "run"),
        cwd: str | os.PathLike | None = None,
        env: Mapping[str, str] | None = None,
        stderr: Any = None,
    ) -> None:
        self._tool, self._sobre, self._cwd, self._env, self._stderr = tool, sobre, cwd, env or {}, stderr

    def _call(self, command: Any, input: Any, options: CallOptions, read_data: Any) -> Any:
        answers = [*self._lines("json", command, input, options)]
        if not answers:
            raise OSError("sobre run ended without an answer.")
        return ToolEnvelope(answers[0], read_data)

    def _stream(self, command: Any, input: Any, options: CallOptions, read_data: Any, read_item: Any) -> Any:
        event = None
        with contextlib.closing(self._lines("ndjson", command, input, options)) as lines:
            for line in lines:
                event = ToolEvent(line, read_data, read_item)
                yield event
        if event is None or event.result is None:
            raise OSError("sobre run ended before its last event.")

    def _lines(self, format: str, command: Any, input: Any, options: CallOptions) -> Any:
        words, timeout_ms, manifest_text = command
        if options.timeout is not None:
            timeout_ms = round(options.timeout * 1000)
        given = json.dumps({} if input is None else input, default=lambda value: value.to_dict(), allow_nan=False)
        with tempfile.TemporaryDirectory() as folder:
            manifest = os.path.join(folder, "manifest.json")
            with open(manifest, "w", encoding="utf-8") as file:
                file.write(manifest_text)
            argv = [*self._sobre, "--format", format, "--manifest", manifest, f"--timeout={timeout_ms}ms"]
            argv += [*(f"--env={name}" for name in self._env), "--", *self._tool, *words, "--input", "-", *options._flags()]
            pipes: Any = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": self._stderr}
            with subprocess.Popen(argv, cwd=self._cwd, env={**os.environ, **self._env}, **pipes) as process:
                try:
                    # A refusal may come before the input is read, and is then on stdout.
                    with contextlib.suppress(BrokenPipeError), process.stdin as stdin:
                        stdin.write(given.encode())
                    for line in process.stdout:
                        yield json.loads(line)
                except BaseException:
                    process.terminate()
                    raise
`;
