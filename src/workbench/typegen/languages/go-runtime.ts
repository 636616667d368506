// The parts of a Go client that are the same for every tool. They need Go 1.23, and no module.

const PACKAGES =
  "bufio bytes context encoding/json errors fmt io iter os os/exec path/filepath runtime slices syscall time";

export const GO_IMPORTS = `import (\n${PACKAGES.replace(/(\S+) ?/g, '\t"$1"\n')})`;

export const GO_CONTRACT = `
// ToolEnvelope is the answer of a command in --format json.
type ToolEnvelope[Data any] struct {
	SchemaVersion string
	Operation     string
	Ok            bool
	// Data is nil after a failure, unless the command did part of its work or delivers a report.
	Data     *Data
	RawData  json.RawMessage \`json:"-"\`
	Error    *ToolError
	Warnings []string
	Meta     *ToolMeta
}

func (e *ToolEnvelope[Data]) UnmarshalJSON(text []byte) error {
	*e = ToolEnvelope[Data]{}
	err := readFields(text, map[string]any{
		"schemaVersion": &e.SchemaVersion, "operation": &e.Operation, "ok": &e.Ok, "data": &e.RawData,
		"error": &e.Error, "warnings": &e.Warnings, "meta": &e.Meta,
	})
	if err != nil {
		return err
	}
	if err = json.Unmarshal(e.RawData, &e.Data); err != nil && !e.Ok {
		e.Data, err = nil, nil
	}
	return err
}

// String leaves out RawData, which may hold a secret.
func (e ToolEnvelope[Data]) String() string {
	return fmt.Sprintf("{Operation:%s Ok:%t Data:%+v Error:%+v Warnings:%q}", e.Operation, e.Ok, e.Data, e.Error, e.Warnings)
}

func (e ToolEnvelope[Data]) GoString() string { return e.String() }

// ToolEvent is one line of --format ndjson. A field that its type lacks is zero. Skip types that you do not know.
type ToolEvent[Data, Item any] struct {
	Type          string
	SchemaVersion string
	Operation     string
	OperationID   string
	Completed     float64
	Total         *float64
	Failed        int64
	Code          string
	Message       string
	Item          *Item
	// Result is the envelope, which the last event holds.
	Result *ToolEnvelope[Data]
	// Raw is the whole line, with the fields that the command adds.
	Raw json.RawMessage \`json:"-"\`
}

func (e *ToolEvent[Data, Item]) UnmarshalJSON(text []byte) error {
	*e = ToolEvent[Data, Item]{Raw: bytes.Clone(text)}
	if err := readFields(text, map[string]any{"type": &e.Type}); err != nil {
		return err
	}
	return readFields(text, map[string]map[string]any{
		"started":   {"schemaVersion": &e.SchemaVersion, "operation": &e.Operation, "operationId": &e.OperationID},
		"progress":  {"completed": &e.Completed, "total": &e.Total},
		"item":      {"data": &e.Item},
		"warning":   {"code": &e.Code, "message": &e.Message},
		"completed": {"completed": &e.Completed, "failed": &e.Failed, "result": &e.Result},
		"failed":    {"result": &e.Result},
	}[e.Type])
}

// String leaves out Raw, which may hold a secret.
func (e ToolEvent[Data, Item]) String() string {
	return fmt.Sprintf("{Type:%s Completed:%v Code:%s Message:%q Item:%+v Result:%v}", e.Type, e.Completed, e.Code, e.Message, e.Item, e.Result)
}

func (e ToolEvent[Data, Item]) GoString() string { return e.String() }

func withoutSecrets(value any, secrets ...string) string {
	var fields map[string]json.RawMessage
	text, _ := json.Marshal(value)
	_ = json.Unmarshal(text, &fields)
	for _, name := range secrets {
		if _, found := fields[name]; found {
			fields[name] = json.RawMessage(\`"[redacted]"\`)
		}
	}
	text, _ = json.Marshal(fields)
	return string(text)
}

func readFields(text []byte, targets map[string]any) error {
	var fields map[string]json.RawMessage
	err := json.Unmarshal(text, &fields)
	for name, target := range targets {
		if value, found := fields[name]; found {
			err = errors.Join(err, json.Unmarshal(value, target))
		}
	}
	return err
}

// CallOptions are the standard flags of one call.
type CallOptions struct {
	DryRun bool
	// ExpectPlan points to the digest of a dry run, as Meta.PlanDigest does.
	ExpectPlan  *string
	Yes         bool
	OperationID *string
	Limit       int
	Cursor      *string
	Timeout     time.Duration
}

// Ptr gives a value to an optional field.
func Ptr[T any](value T) *T { return &value }
`;

export const GO_CALLS = `
// Client calls the tool through sobre run. A command that fails gives an envelope, not an error.
type Client struct {
	// Command holds the words that start the tool.
	Command []string
	// Sobre holds the words that start sobre run, with any of its own flags. Without it, they are "sobre" and "run".
	Sobre []string
	Dir   string
	// Env holds variables to give the tool, besides those that its manifest declares.
	Env map[string]string
	// Stderr takes the tool's log. Without it, the log goes to this program's stderr.
	Stderr io.Writer
}

type command struct {
	words     []string
	timeoutMs int64
	manifest  string
}

func call[Data any](ctx context.Context, c *Client, cmd command, input any, options CallOptions) (*ToolEnvelope[Data], error) {
	var answer *ToolEnvelope[Data]
	err := c.lines(ctx, "json", cmd, input, options, func(line []byte) error { return json.Unmarshal(line, &answer) })
	if err == nil && answer == nil {
		err = errors.Join(errors.New("sobre run ended without an answer"), ctx.Err())
	}
	return answer, err
}

var errStopped = errors.New("the caller left the loop")

func stream[Data, Item any](ctx context.Context, c *Client, cmd command, input any, options CallOptions) iter.Seq2[*ToolEvent[Data, Item], error] {
	return func(yield func(*ToolEvent[Data, Item], error) bool) {
		hasEnded := false
		err := c.lines(ctx, "ndjson", cmd, input, options, func(line []byte) error {
			event := new(ToolEvent[Data, Item])
			if err := json.Unmarshal(line, event); err != nil {
				return err
			}
			hasEnded = event.Result != nil
			if !yield(event, nil) {
				return errStopped
			}
			return nil
		})
		if err == nil && !hasEnded {
			err = errors.Join(errors.New("sobre run ended before its last event"), ctx.Err())
		}
		if err != nil && err != errStopped {
			yield(nil, err)
		}
	}
}

func (c *Client) argv(format, manifest string, cmd command, options CallOptions) []string {
	if options.Timeout != 0 {
		cmd.timeoutMs = options.Timeout.Milliseconds()
	}
	argv := []string{"sobre", "run"}
	if len(c.Sobre) > 0 {
		argv = slices.Clone(c.Sobre)
	}
	argv = append(argv, "--format", format, "--manifest", manifest, fmt.Sprintf("--timeout=%dms", cmd.timeoutMs))
	for name := range c.Env {
		argv = append(argv, "--env="+name)
	}
	argv = slices.Concat(argv, []string{"--"}, c.Command, cmd.words, []string{"--input", "-"})
	for flag, isOn := range map[string]bool{"--dry-run": options.DryRun, "--yes": options.Yes, fmt.Sprint("--limit=", options.Limit): options.Limit != 0} {
		if isOn {
			argv = append(argv, flag)
		}
	}
	for flag, value := range map[string]*string{"--expect-plan=": options.ExpectPlan, "--operation-id=": options.OperationID, "--cursor=": options.Cursor} {
		if value != nil {
			argv = append(argv, flag+*value)
		}
	}
	return argv
}

func (c *Client) lines(ctx context.Context, format string, cmd command, input any, options CallOptions, take func([]byte) error) error {
	given, err := json.Marshal(input)
	if err != nil {
		return err
	}
	folder, err := os.MkdirTemp("", "sobre")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	manifest := filepath.Join(folder, "manifest.json")
	if err := os.WriteFile(manifest, []byte(cmd.manifest), 0o600); err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	argv := c.argv(format, manifest, cmd, options)
	process := exec.CommandContext(ctx, argv[0], argv[1:]...)
	process.Dir, process.Stdin, process.Stderr = c.Dir, bytes.NewReader(given), c.Stderr
	if c.Stderr == nil {
		process.Stderr = os.Stderr
	}
	process.Env = process.Environ()
	for name, value := range c.Env {
		process.Env = append(process.Env, name+"="+value)
	}
	if runtime.GOOS != "windows" {
		// SIGTERM lets the tool finish its step and record it.
		process.Cancel = func() error { return process.Process.Signal(syscall.SIGTERM) }
	}
	stdout, err := process.StdoutPipe()
	if err != nil {
		return err
	}
	if err := process.Start(); err != nil {
		return err
	}
	// The exit code is not an error here: the envelope tells how the run ended.
	defer process.Wait()
	defer stdout.Close()
	for reader := bufio.NewReader(stdout); ; {
		line, err := reader.ReadBytes('\\n')
		if err == io.EOF {
			return nil
		}
		if err == nil {
			err = take(line)
		}
		if err != nil {
			stop()
			return err
		}
	}
}
`;
