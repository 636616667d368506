/** Operations, their stores and the file steps. */
export default {
  "Not confirmed, so nothing was changed.": "No se confirmó, así que no se ha cambiado nada.",
  "This command is destructive and was not confirmed.": "Este comando es destructivo y no se ha confirmado.",
  "Review it with --dry-run, then pass --expect-plan with its digest, or --yes.":
    "Revísalo con --dry-run y después pasa --expect-plan con su huella, o --yes.",
  "The plan is no longer the one that was reviewed.": "El plan ya no es el que se revisó.",
  "Review it again with --dry-run, and pass the new digest to --expect-plan.":
    "Revísalo otra vez con --dry-run y pasa la nueva huella a --expect-plan.",
  'A check must answer "pending", "done" or "conflict".':
    'Una comprobación debe responder "pending", "done" o "conflict".',
  "Did not run {step}: what it rests on has changed.": "No se ejecutó {step}: ha cambiado aquello de lo que depende.",
  "Did not run {step}: {reason}": "No se ejecutó {step}: {reason}",
  "Did not run {step}, because a step that goes with it failed.":
    "No se ejecutó {step}, porque falló un paso de su mismo grupo.",
  "Step {number} of operation {id} may or may not have happened: {step}":
    "No se sabe si ocurrió el paso {number} de la operación {id}: {step}",
  'Find out, then run "{command} done" if it did, or "{command} pending" if it did not. If it made something, such as an id, add --outcome JSON.':
    'Averígualo y ejecuta "{command} done" si ocurrió, o "{command} pending" si no. Si creó algo, como un id, añade --outcome JSON.',
  "Step {number} of operation {id} is not in doubt.": "El paso {number} de la operación {id} no está en duda.",
  "Another operation is using {resource}.": "Otra operación está usando {resource}.",
  "Another process is running operation {id}.": "Otro proceso está ejecutando la operación {id}.",
  "Process {pid}, which the interrupted run started, is still running.":
    "El proceso {pid}, que inició la ejecución interrumpida, sigue en marcha.",
  "The input {name} of operation {id} held a secret, which was not kept.":
    "La entrada {name} de la operación {id} contenía un secreto, que no se guardó.",
  "Give that input in its environment variable, or repeat the first command with this --operation-id.":
    "Pasa esa entrada en su variable de entorno, o repite el primer comando con este --operation-id.",
  "The state cannot be reached or written": "No se puede acceder al estado o escribir en él",
  "The state cannot be read": "No se puede leer el estado",
  "This tool cannot use that kind or format of state": "Esta herramienta no admite ese tipo o formato de estado",
  "What a step rests on has changed": "Ha cambiado aquello de lo que depende un paso",
  "The journal could not be written during the run": "No se pudo escribir el diario durante la ejecución",
  "That step is not in doubt": "Ese paso no está en duda",
  "No operation has that key": "Ninguna operación tiene esa clave",
  "The command has no undo": "El comando no se puede deshacer",
  "Try again when it has ended.": "Vuelve a intentarlo cuando termine.",
  "Operation {id} was undone.": "La operación {id} se deshizo.",
  "Use a new --operation-id to do the work again.": "Usa un --operation-id nuevo para repetir el trabajo.",
  "The run stopped because its journal could not be written: {reason}":
    "La ejecución se detuvo porque no se pudo escribir su diario: {reason}",
  "Run the command again with the same --operation-id to resume.":
    "Repite el comando con el mismo --operation-id para reanudarlo.",
  "{path} is not a file or a folder, so a retry could not be told from new input.":
    "{path} no es un archivo ni una carpeta, así que no se podría distinguir un reintento de una entrada nueva.",
  "A planned step holds a secret that could not be given back to it on resuming.":
    "Un paso del plan contiene un secreto que no se le podría devolver al reanudar.",
  "Obtain the secret in apply, or take it from ctx.secrets.": "Obtén el secreto en apply, o tómalo de ctx.secrets.",
  "The journal of operation {id} cannot be read.": "No se puede leer el diario de la operación {id}.",
  "The operation's plan depends on a secret that is now missing or different.":
    "El plan de la operación depende de un secreto que ahora falta o es distinto.",
  "Operation {id} was given other input, or its input files have changed.":
    "La operación {id} recibió otra entrada, o sus archivos de entrada han cambiado.",
  "Use a new --operation-id for new work.": "Usa un --operation-id nuevo para un trabajo nuevo.",
  "{path} is not plain JSON data, so it cannot be journalled.":
    "{path} no contiene datos JSON simples, así que no se puede anotar en el diario.",
  "Nothing was undone, because that would destroy changes made since.":
    "No se ha deshecho nada, porque se perderían cambios posteriores.",
  "Pass --skip-conflicts to undo the rest.": "Pasa --skip-conflicts para deshacer el resto.",
  "Operation {id} had the same input and was interrupted, so this run finishes it. Run again for anything new.":
    "La operación {id} tenía la misma entrada y se interrumpió, así que esta ejecución la termina. Repite el comando si hay algo nuevo.",
  "Operation {id} has paths that start from {folder}, which this run cannot enter.":
    "La operación {id} tiene rutas que parten de {folder}, donde esta ejecución no puede entrar.",
  "Run the command from that folder.": "Ejecuta el comando desde esa carpeta.",
  "There is no operation {id}.": "No existe la operación {id}.",
  'See "operations list".': 'Consulta "operations list".',
  "The command of operation {id} has no undo.": "El comando de la operación {id} no se puede deshacer.",
  "--older-than must be a time such as 30d or 12h.": "--older-than debe ser un tiempo como 30d o 12h.",
  "Inspect, resume, undo and forget what this tool has done":
    "Consulta, reanuda, deshace y olvida lo que ha hecho esta herramienta",
  "List past and running operations, newest first":
    "Lista las operaciones pasadas y en curso, de la más reciente a la más antigua",
  "Show an operation and its steps": "Muestra una operación y sus pasos",
  "Finish an interrupted operation, and try its failed steps again":
    "Termina una operación interrumpida y reintenta sus pasos fallidos",
  "Reverse an operation, unless that would destroy later changes":
    "Deshace una operación, salvo que se pierdan cambios posteriores",
  "Say whether a step that is in doubt happened": "Indica si ocurrió un paso que está en duda",
  "Forget operations that have ended, with their keys and all that undo needs":
    "Olvida las operaciones terminadas, con sus claves y lo necesario para deshacerlas",
  "Cannot use the state in {place}: {reason}": "No se puede usar el estado de {place}: {reason}",
  "Try again once that is mended. SOBRE_STATE says where the state is kept.":
    "Reintenta cuando esté resuelto. SOBRE_STATE indica dónde se guarda el estado.",
  "SOBRE_STATE must name a folder or a postgres:// URL.": "SOBRE_STATE debe indicar una carpeta o una URL postgres://.",
  "The state in {place} is damaged and was left as it is: {reason}":
    "El estado de {place} está dañado y se ha dejado como estaba: {reason}",
  "Restore it from a copy, or move it aside to start again without the old keys.":
    "Restáuralo desde una copia, o apártalo para empezar de nuevo sin las claves anteriores.",
  "The state in {place} has format {version}, which is newer than this tool.":
    "El estado de {place} tiene el formato {version}, más reciente que esta herramienta.",
  "Update the tool, or name another place in SOBRE_STATE.":
    "Actualiza la herramienta, o indica otro lugar en SOBRE_STATE.",
  "Keeping state in PostgreSQL needs the pg package.": "Para guardar el estado en PostgreSQL hace falta el paquete pg.",
  "Install it beside this tool: npm install pg": "Instálalo junto a esta herramienta: npm install pg",
  "A file is not as the plan saw it": "Un archivo no está como lo vio el plan",
  "A file or folder may not be used": "No hay permiso para usar un archivo o una carpeta",
  "A name is too long, or a file is where a folder is needed":
    "Un nombre es demasiado largo, o hay un archivo donde hace falta una carpeta",
  "The destination has too little space": "El destino no tiene espacio suficiente",
  "The destination is taken": "El destino está ocupado",
  "The filesystem failed": "El sistema de archivos ha fallado",
  "There is no such regular file": "No existe ese archivo regular",
  "Permission is denied for {path} ({reason}).": "Permiso denegado para {path} ({reason}).",
  "The filesystem failed at {path} ({reason}).": "El sistema de archivos falló en {path} ({reason}).",
  "There is no file {path}.": "No existe el archivo {path}.",
  'Free some space on that disk and try again. "operations prune" frees what is kept for undo.':
    'Libera espacio en ese disco y vuelve a intentarlo. "operations prune" libera lo que se guarda para deshacer.',
  "There is no space for {path}.": "No hay espacio para {path}.",
  "{path} already exists.": "{path} ya existe.",
  "{path} cannot be used as a path ({reason}).": "{path} no se puede usar como ruta ({reason}).",
  "{path} has been changed or removed.": "{path} se ha modificado o eliminado.",
  "{path} cannot be changed, because operations are recorded there.":
    "{path} no se puede modificar, porque ahí se registran operaciones.",
  "{path} has changed since, so it was left. What could not be put back is in {folder}.":
    "{path} ha cambiado desde entonces, así que no se ha tocado. Lo que no se pudo devolver está en {folder}.",
  "{path} was left, because of a change made since.": "{path} no se ha tocado, debido a un cambio posterior.",
  "{path} was left, because of a change made since. What it held before is in {file}.":
    "{path} no se ha tocado, debido a un cambio posterior. Lo que contenía antes está en {file}.",
  "There are more conflicts ({count}).": "Hay más conflictos ({count}).",
  "Nothing was done, because of a change made since: {reason}":
    "No se hizo nada, debido a un cambio posterior: {reason}",
  'To leave that change and undo the rest, run "{command}".':
    'Para dejar ese cambio y deshacer el resto, ejecuta "{command}".',
  "Would run only part of {step}: {reason}": "Solo se ejecutaría una parte de {step}: {reason}",
  "Operation {id} is unfinished, and may hold the only copies of what it has replaced or deleted. To keep them, resume or undo it first.":
    "La operación {id} está sin terminar y puede guardar las únicas copias de lo que ha reemplazado o eliminado. Para conservarlas, reanúdala o deshazla antes.",
  "{path} is on another filesystem.": "{path} está en otro sistema de archivos.",
  "{path} leads out of its folder.": "{path} lleva fuera de su carpeta.",
  "The name of {path} is too long.": "El nombre de {path} es demasiado largo.",
  "The plan uses {path} twice.": "El plan usa {path} dos veces.",
  "{path} is not a folder.": "{path} no es una carpeta.",
  "{path} is not a regular file.": "{path} no es un archivo regular.",
  "{path} names no file.": "{path} no nombra ningún archivo.",
  "The copy of {path} differs from it.": "La copia de {path} no es igual al original.",
  "{twin} is not a second copy of {path}.": "{twin} no es una segunda copia de {path}.",
  "The operation's key, such as op-1": "La clave de la operación, por ejemplo op-1",
  "The steps that are done, or in a dry run would be": "Los pasos hechos, o los que se harían en una simulación",
  "Leave what has changed since, and undo the rest": "Deja lo que ha cambiado desde entonces y deshace el resto",
  "The number of the step in doubt": "El número del paso en duda",
  "Whether it happened": "Si ocurrió o no",
  "Only those in this state": "Solo las que están en este estado",
  "Only these, even if they are unfinished": "Solo estas, aunque no hayan terminado",
  "Only those last changed this long ago, such as 30d": "Solo las que llevan este tiempo sin cambios, por ejemplo 30d",
};
