/** Arguments, input and the ways a run can end. */
export default {
  "{name} must be a JSON array of paths.": "{name} debe ser un arreglo JSON de rutas.",
  "{program} wrote more than {limit} bytes in one piece.": "{program} escribió más de {limit} bytes de una vez.",
  "--mcp has its own protocol, and takes no --format.": "--mcp tiene su propio protocolo y no admite --format.",
  "A call has no stdin.": "Una llamada no tiene stdin.",
  "A command is needed: {commands}.": "Hace falta un comando: {commands}.",
  'Unknown command "{name}".': 'Comando desconocido: "{name}".',
  'Unknown command "{name}". The commands are: {commands}.':
    'Comando desconocido: "{name}". Los comandos son: {commands}.',
  "Unknown flag {name}.": "Opción desconocida: {name}.",
  'Unknown input "{name}".': 'Entrada desconocida: "{name}".',
  'Unexpected argument "{value}".': 'Argumento inesperado: "{value}".',
  "Did you mean {near}?": "¿Querías decir {near}?",
  "See --help.": "Consulta --help.",
  "{flag} is given more than once, with different values.": "{flag} aparece más de una vez, con valores distintos.",
  "{flag} is a secret, and other users can read a command line.":
    "{flag} es un secreto, y otros usuarios pueden leer una línea de comandos.",
  "Set {variable}, or use {flag}-file.": "Define {variable}, o usa {flag}-file.",
  "{flag} takes no value.": "{flag} no admite ningún valor.",
  "{flag} needs a value.": "{flag} necesita un valor.",
  "If the value starts with a dash, write {flag}=VALUE.": "Si el valor empieza por un guion, escribe {flag}=VALOR.",
  '{flag} cannot be "{name}". It is one of: {choices}.': '{flag} no puede ser "{name}". Debe ser uno de: {choices}.',
  "{first} and {second} cannot be used together.": "{first} y {second} no se pueden usar a la vez.",
  "{first} needs {second}.": "{first} necesita {second}.",
  "{flag} is required.": "Falta {flag}.",
  "Give it, or set {variable}.": "Indícalo, o define {variable}.",
  "{name} is deprecated. {advice}": "{name} está obsoleto. {advice}",
  '{file} sets "{name}", which is neither an input nor a command.':
    '{file} define "{name}", que no es una entrada ni un comando.',
  "{flag} cannot read stdin: another flag already does.": "{flag} no puede leer stdin: ya lo hace otra opción.",
  '{flag} cannot read "{path}" ({reason}).': '{flag} no puede leer "{path}" ({reason}).',
  "{flag} is over the limit of {limit} MiB.": "{flag} supera el límite de {limit} MiB.",
  "{flag} is not usable JSON: {reason}": "{flag} no es un JSON utilizable: {reason}",
  "{flag} is nested deeper than {limit} levels.": "{flag} tiene más de {limit} niveles de anidamiento.",
  '--fields names "{name}", but no fields are declared there.':
    '--fields nombra "{name}", pero ahí no hay campos declarados.',
  "{flag} must be UTF-8 text.": "{flag} debe ser texto UTF-8.",
  '{flag} takes no separate value, so "{value}" is unclear.':
    '{flag} no lleva un valor aparte, así que "{value}" es ambiguo.',
  "Write {flag}={value}, or put the argument after --.": "Escribe {flag}={value}, o pon el argumento después de --.",
  "{flag} must hold one JSON object.": "{flag} debe contener un solo objeto JSON.",
  '{flag} must be true or false, not "{value}".': '{flag} debe ser true o false, no "{value}".',
  '{flag} must be a number, not "{value}".': '{flag} debe ser un número, no "{value}".',
  "{flag} is {value}, which a number cannot hold exactly.":
    "{flag} vale {value}, que no cabe con exactitud en un número.",
  "The secret does not have the form that it should.": "El secreto no tiene la forma esperada.",
  "--timeout must be a time above 0 with its unit, such as 500ms, 30s or 5m.":
    "--timeout debe ser un tiempo mayor que 0 con su unidad, como 500ms, 30s o 5m.",
  "--max-output must be a size above 0, such as 4096, 64KiB or 10MB.":
    "--max-output debe ser un tamaño mayor que 0, como 4096, 64KiB o 10MB.",
  "--operation-id cannot hold a NUL or half of a surrogate pair.":
    "--operation-id no puede contener un NUL ni medio par sustituto.",
  "--operation-id must have 1 to {limit} characters.": "--operation-id debe tener entre 1 y {limit} caracteres.",
  '--fields names "{name}", which is not a field. The fields are: {valid}.':
    '--fields nombra "{name}", que no es un campo. Los campos son: {valid}.',
  "--cursor is not from this command with these arguments.":
    "--cursor no procede de este comando con estos argumentos.",
  "Pass meta.nextCursor unchanged, with the arguments of the first page.":
    "Pasa meta.nextCursor sin cambios, con los argumentos de la primera página.",
  "{operation} cannot answer in schema version {wanted}. It has: {supported}.":
    "{operation} no puede responder en la versión {wanted} del esquema. Tiene: {supported}.",
  "The command used the error code {code}, which it does not declare.":
    "El comando usó el código de error {code}, que no declara.",
  "A middleware ended without the command's result. It must return next() or throw.":
    "Un middleware terminó sin el resultado del comando. Debe devolver next() o lanzar un error.",
  "The command emitted an item but declares no `item` schema.":
    "El comando emitió un elemento, pero no declara un esquema `item`.",
  "The command failed unexpectedly: {reason}": "El comando falló de forma inesperada: {reason}",
  "A disk is full: {reason}": "Un disco está lleno: {reason}",
  "Free some space, and try again.": "Libera espacio y vuelve a intentarlo.",
  "Run it again with --debug to see where.": "Repítelo con --debug para ver dónde.",
  "The command's {what} does not match its schema: {reason}":
    "La salida del comando ({what}) no cumple su esquema: {reason}",
  "The command's {what} is over the limit of {limit} bytes.":
    "La salida del comando ({what}) supera el límite de {limit} bytes.",
  "Ask for less with --fields or --limit, or raise --max-output.":
    "Pide menos con --fields o --limit, o aumenta --max-output.",
  "Some of the work cannot be done ({count}). The warnings say which.":
    "Parte del trabajo no se puede hacer ({count}). Los avisos indican cuál.",
  "VIEW_FAILED: The command's text view failed, so this is the default one.":
    "VIEW_FAILED: La vista de texto del comando falló, así que se muestra la predeterminada.",
  "The run was cancelled.": "La ejecución se canceló.",
  "The run did not finish within {seconds} s.": "La ejecución no terminó en {seconds} s.",
  "Allow more time with --timeout.": "Concede más tiempo con --timeout.",
  "The result could not be written: {reason}": "No se pudo escribir el resultado: {reason}",
  "{count} more are not shown.": "Hay {count} más que no se muestran.",
  "The command ended the process before it had a result.": "El comando terminó el proceso antes de tener un resultado.",
  "The command is waiting for something that can never happen.": "El comando espera algo que nunca va a ocurrir.",
  "The tool's process crashed.": "El proceso de la herramienta se cayó.",
  "The command set process.exitCode to {code}.": "El comando puso process.exitCode en {code}.",
  "The command tried to prompt or to read stdin, which in machine mode needs an argument of -.":
    "El comando intentó preguntar o leer stdin, lo que en modo máquina requiere el argumento -.",
};
