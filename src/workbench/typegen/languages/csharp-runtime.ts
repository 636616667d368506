// The parts of a C# client that are the same for every tool. They need .NET 8, and no package.

export const CSHARP_USINGS = `using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Runtime.CompilerServices;
using System.Text;
using System.Text.Json;
using System.Text.Json.Serialization;
using System.Threading;
using System.Threading.Tasks;`;

export const CSHARP_CONTRACT = `
/// <summary>The answer of a command in <c>--format json</c>.</summary>
public sealed class ToolEnvelope<TData>
{
    [JsonPropertyName("schemaVersion")] public required string SchemaVersion { get; init; }
    [JsonPropertyName("operation")] public required string Operation { get; init; }
    [JsonPropertyName("ok")] public required bool Ok { get; init; }
    [JsonPropertyName("error")] public ToolError? Error { get; init; }
    [JsonPropertyName("warnings")] public string[] Warnings { get; init; } = [];
    [JsonPropertyName("meta")] public ToolMeta? Meta { get; init; }

    /// <summary>The data as it was written.</summary>
    [JsonPropertyName("data")] public required JsonElement RawData { get; init; }

    /// <summary>The result. A failure has none, unless it did part of its work or delivers a report.</summary>
    [JsonIgnore] public TData? Data => (_data ??= new(ReadData())).Value;

    private StrongBox<TData?>? _data;

    private TData? ReadData()
    {
        try { return RawData.ValueKind == JsonValueKind.Null ? default : RawData.Deserialize<TData>(ToolEvent.Deep); }
        catch (JsonException) when (!Ok) { return default; }
    }
}

/// <summary>One line of <c>--format ndjson</c>. A member that its type lacks is null. Skip types that you do not know.</summary>
[JsonConverter(typeof(ToolEventConverter))]
public class ToolEvent(JsonElement raw)
{
    internal static readonly JsonSerializerOptions Deep = new() { MaxDepth = 512 };

    /// <summary>The whole line, with the fields that the command adds.</summary>
    public JsonElement Raw => raw;
    public string Type { get; } = raw.GetProperty("type").GetString()!;
    public string? SchemaVersion => Read<string>("schemaVersion", Type is "started");
    public string? Operation => Read<string>("operation", Type is "started");
    public string? OperationId => Read<string>("operationId", Type is "started");
    public double? Completed => Read<double?>("completed", Type is "progress" or "completed");
    public double? Total => Read<double?>("total", Type is "progress");
    public long? Failed => Read<long?>("failed", Type is "completed");
    public string? Code => Read<string>("code", Type is "warning");
    public string? Message => Read<string>("message", Type is "warning");
    public TItem? ItemAs<TItem>() => Read<TItem>("data", Type is "item");
    public ToolEnvelope<TData>? ResultAs<TData>() => Read<ToolEnvelope<TData>>("result", Type is "completed" or "failed");

    private T? Read<T>(string name, bool belongs)
        => belongs && raw.TryGetProperty(name, out var value) ? value.Deserialize<T>(Deep) : default;
}

/// <summary>An event of one command.</summary>
public sealed class ToolEvent<TData, TItem> : ToolEvent
{
    public ToolEvent(JsonElement raw) : base(raw) => (Item, Result) = (ItemAs<TItem>(), ResultAs<TData>());

    public TItem? Item { get; }

    /// <summary>The envelope, which the last event holds.</summary>
    public ToolEnvelope<TData>? Result { get; }
}

public sealed class ToolEventConverter : JsonConverter<ToolEvent>
{
    public override ToolEvent Read(ref Utf8JsonReader reader, Type type, JsonSerializerOptions options)
        => new(JsonElement.ParseValue(ref reader));

    public override void Write(Utf8JsonWriter writer, ToolEvent value, JsonSerializerOptions options)
        => value.Raw.WriteTo(writer);
}

/// <summary>The standard flags of one call.</summary>
public sealed record CallOptions
{
    public bool DryRun { get; init; }
    public string? ExpectPlan { get; init; }
    public bool Yes { get; init; }
    public string? OperationId { get; init; }
    public int? Limit { get; init; }
    public string? Cursor { get; init; }
    public TimeSpan? Timeout { get; init; }
}
`;

export const CSHARP_CALLS = `
    /// <summary>The words that start <c>sobre run</c>, with any of its own flags.</summary>
    public string[] Sobre { get; init; } = ["sobre", "run"];
    public string? WorkingDirectory { get; init; }

    /// <summary>Variables to give the tool, besides those that its manifest declares.</summary>
    public Dictionary<string, string> Environment { get; init; } = [];

    /// <summary>Takes each line of the tool's log. Without it, the log goes to this program's stderr.</summary>
    public Action<string>? OnStderr { get; init; }

    private sealed record ToolCommand(string[] Words, long TimeoutMs, string Manifest);

    private async Task<ToolEnvelope<TData>> Call<TData>(ToolCommand command, object? input, CallOptions? options, CancellationToken token)
    {
        var answer = "";
        await foreach (var line in Lines("json", command, input, options ?? new(), token).ConfigureAwait(false)) answer = line;
        return JsonSerializer.Deserialize<ToolEnvelope<TData>>(answer, ToolEvent.Deep)!;
    }

    private async IAsyncEnumerable<ToolEvent<TData, TItem>> Stream<TData, TItem>(ToolCommand command, object? input, CallOptions? options, [EnumeratorCancellation] CancellationToken token)
    {
        ToolEvent<TData, TItem>? last = null;
        await foreach (var line in Lines("ndjson", command, input, options ?? new(), token).ConfigureAwait(false))
            yield return last = new(JsonSerializer.Deserialize<JsonElement>(line, ToolEvent.Deep));
        if (last?.Result is null) throw new IOException("sobre run ended before its last event.");
    }

    private ProcessStartInfo StartInfo(string format, string manifest, ToolCommand command, CallOptions options)
    {
        var timeoutMs = (long?)options.Timeout?.TotalMilliseconds ?? command.TimeoutMs;
        List<string> words = [.. Sobre[1..], "--format", format, "--manifest", manifest, $"--timeout={timeoutMs}ms"];
        foreach (var name in Environment.Keys) words.Add("--env=" + name);
        words.AddRange(["--", .. tool, .. command.Words, "--input", "-"]);
        if (options.DryRun) words.Add("--dry-run");
        if (options.Yes) words.Add("--yes");
        if (options.ExpectPlan is not null) words.Add("--expect-plan=" + options.ExpectPlan);
        if (options.OperationId is not null) words.Add("--operation-id=" + options.OperationId);
        if (options.Limit is not null) words.Add("--limit=" + options.Limit);
        if (options.Cursor is not null) words.Add("--cursor=" + options.Cursor);
        var utf8 = new UTF8Encoding(false);
        var start = new ProcessStartInfo(Sobre[0], words)
        {
            WorkingDirectory = WorkingDirectory,
            RedirectStandardInput = true,
            RedirectStandardOutput = true,
            RedirectStandardError = OnStderr is not null,
            StandardInputEncoding = utf8,
            StandardOutputEncoding = utf8,
            StandardErrorEncoding = OnStderr is null ? null : utf8,
        };
        foreach (var (name, value) in Environment) start.Environment[name] = value;
        return start;
    }

    private async IAsyncEnumerable<string> Lines(string format, ToolCommand command, object? input, CallOptions options, [EnumeratorCancellation] CancellationToken token)
    {
        var json = input is null ? "{}" : JsonSerializer.Serialize(input, ToolEvent.Deep);
        var manifest = Path.GetTempFileName();
        try
        {
            await File.WriteAllTextAsync(manifest, command.Manifest, token).ConfigureAwait(false);
            using var process = Process.Start(StartInfo(format, manifest, command, options))!;
            var hasEnded = false;
            try
            {
                process.ErrorDataReceived += (_, line) => { if (line.Data is not null) OnStderr!(line.Data); };
                if (OnStderr is not null) process.BeginErrorReadLine();
                // A refusal may come before the input is read, and is then on stdout.
                try { using var stdin = process.StandardInput; await stdin.WriteAsync(json.AsMemory(), token).ConfigureAwait(false); }
                catch (IOException) { }
                var hasAnswered = false;
                while (await process.StandardOutput.ReadLineAsync(token).ConfigureAwait(false) is { } line)
                {
                    hasAnswered = true;
                    yield return line;
                }
                hasEnded = true;
                if (!hasAnswered) throw new IOException("sobre run ended without an answer.");
            }
            finally
            {
                if (!hasEnded) Stop(process);
                await process.WaitForExitAsync(CancellationToken.None).ConfigureAwait(false);
            }
        }
        finally { File.Delete(manifest); }
    }

    // SIGTERM lets the tool finish its step and record it. .NET itself can only kill.
    private static void Stop(Process process)
    {
        process.StandardOutput.Close();
        if (OperatingSystem.IsWindows()) process.Kill(entireProcessTree: true);
        else if (!process.HasExited) _ = kill(process.Id, 15);
    }

    [System.Runtime.InteropServices.DllImport("libc")]
    private static extern int kill(int pid, int signal);
`;
