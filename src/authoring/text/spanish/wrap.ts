const wrap: Record<string, string> = {
  "It would work outside the folders that a gateway serves": "Trabajaría fuera de las carpetas que sirve una pasarela",
  "This command works on a whole folder, of which only a part is served.":
    "Este comando trabaja sobre una carpeta entera, de la que solo se sirve una parte.",
  "This value of {name} could lead to files that are not served.":
    "Este valor de {name} podría llevar a archivos que no se sirven.",
  "The input {name} may not be empty.": "La entrada {name} no puede estar vacía.",
  'The input {name} starts with "-", so the program could take it for a flag.':
    'La entrada {name} empieza por "-", así que el programa podría tomarla por una opción.',
  'The input {name} is "@" and the name of a file, which the program could read arguments from.':
    'La entrada {name} es "@" y el nombre de un archivo, del que el programa podría leer argumentos.',
  "The input {name} holds a NUL character, which no program can be given.":
    "La entrada {name} contiene un carácter NUL, que no se puede pasar a ningún programa.",
  "Put a program or an HTTP API under the contract, from a description":
    "Pone un programa o una API HTTP bajo el contrato, a partir de una descripción",
  "What follows the description is the command line of the tool that it makes, --help and --mcp included.":
    "Lo que sigue a la descripción es la línea de comandos de la herramienta que crea, incluidos --help y --mcp.",
  "The program is not installed": "El programa no está instalado",
  "The program failed": "El programa falló",
  "The program's output is not what its adapter describes": "La salida del programa no es la que describe su adaptador",
  "{program} is not installed, or is not on the PATH.": "{program} no está instalado, o no está en el PATH.",
  "{program} exited with {exitCode}: {said}": "{program} terminó con {exitCode}: {said}",
  "{program} exited with {exitCode}.": "{program} terminó con {exitCode}.",
  "Nothing holds the program to its declared effect: {reason}":
    "Nada limita el programa a su efecto declarado: {reason}",
  "What the program's dry run said that it would do": "Lo que la simulación del programa dijo que haría",
  "The start and the end, if there is more than 64 KiB": "El principio y el final, si hay más de 64 KiB",
  "The program's plan is no longer the one that was approved. This differs: {change}":
    "El plan del programa ya no es el que se aprobó. Esto es distinto: {change}",
  "Review it again with --dry-run, and use a new --operation-id.":
    "Revísalo de nuevo con --dry-run y usa un --operation-id nuevo.",
  "This plan is only a command line. There is no sandbox here to preview or undo what it does.":
    "Este plan es solo una línea de comandos. Aquí no hay un entorno aislado para prever ni deshacer lo que hace.",
  "In place of changes, where there is no sandbox to find them":
    "En lugar de los cambios, si no hay un entorno aislado para hallarlos",
  "A read can write nothing, not even a lock file. Use the program's read-only option, or declare effect: write.":
    "Una lectura no puede escribir nada, ni siquiera un archivo de bloqueo. Usa la opción de solo lectura del programa, o declara effect: write.",
  "Would run:": "Se ejecutaría:",
  "Ran:": "Se ejecutó:",
  "This ran without a sandbox, so it cannot be undone.":
    "Esto se ejecutó sin un entorno aislado, así que no se puede deshacer.",
  "The sandbox hides these from the program, because they hold secrets or state: {paths}":
    "El entorno aislado oculta esto al programa, porque contiene secretos o estado: {paths}",
  "{program} wrote what its adapter does not describe: {text}":
    "{program} escribió algo que su adaptador no describe: {text}",
  "{program} wrote bytes that are not UTF-8. They are shown as \\xNN.":
    "{program} escribió bytes que no son UTF-8. Se muestran como \\xNN.",
  "{count} records instead of one": "{count} registros en lugar de uno",
};

export default wrap;
