/** Lists, content and secrets in results. */
const output: Record<string, string> = {
  "The list has changed, and the place that --cursor marks is no longer in it.":
    "La lista ha cambiado y el punto que marca --cursor ya no está en ella.",
  "Start again without --cursor, or take the whole list with --limit all.":
    "Empieza de nuevo sin --cursor, o pide la lista entera con --limit all.",
  "The list has changed before this page, which goes on from where the last one ended.":
    "La lista ha cambiado antes de esta página, que sigue donde terminó la anterior.",
  "The command returned with a timer, a connection or a program still open, so items may be missing.":
    "El comando terminó con un temporizador, una conexión o un programa aún abiertos, así que pueden faltar elementos.",
  "The command emitted an item after it had returned. That item is missing.":
    "El comando emitió un elemento después de terminar. Ese elemento falta.",
  "Part of the result matched a secret, and was replaced by [redacted].":
    "Parte del resultado coincidía con un secreto y se sustituyó por [redacted].",
  "A content command must give text or bytes, whole or as a stream of pieces.":
    "Un comando de contenido debe dar texto o bytes, enteros o como un flujo de fragmentos.",
  "Write it to a file with --output, stream it with --format ndjson, or raise --max-output.":
    "Escríbelo en un archivo con --output, recíbelo como flujo con --format ndjson, o aumenta --max-output.",
  '--output cannot write "{path}" ({reason}).': '--output no puede escribir "{path}" ({reason}).',
  '--output names "{path}", which exists already.': '--output nombra "{path}", que ya existe.',
  "--limit must be a whole number above 0, or all.": "--limit debe ser un número entero mayor que 0, o all.",
  "How many items to return, or all": "Cuántos elementos devolver, o all para todos",
  "This command takes its first argument on the command line alone.":
    "Este comando solo acepta su primer argumento en la línea de comandos.",
  "Remove it first, or name another file.": "Bórralo antes, o indica otro archivo.",
  "Write the content to this new file": "Escribe el contenido en este archivo nuevo",
  "The content, if it is UTF-8 text": "El contenido, si es texto UTF-8",
  "The content, if it is not": "El contenido, si no lo es",
  "The file that --output named": "El archivo que nombró --output",
};

export default output;
