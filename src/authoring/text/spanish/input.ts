const messages: Record<string, string> = {
  'separated by "{separator}"': 'separados por "{separator}"',
  "alone: {value}": "sin valor: {value}",
  default: "predeterminado",
  "the nearest, from the working folder up": "el más cercano, desde la carpeta de trabajo hacia arriba",
  "Your own defaults, for every folder.": "Tus propios valores predeterminados, para todas las carpetas.",
  "Put the argument after --.": "Pon el argumento después de --.",
  "{flag} does not go with the rest of the input.": "{flag} no encaja con el resto de la entrada.",
  "{flag} takes one value at a time, so a JSON array is unclear.":
    "{flag} admite un valor cada vez, así que un array JSON es ambiguo.",
  "Give each value on its own, or give the array with --input.":
    "Da cada valor por separado, o da el array con --input.",
  '{flag} cannot have the key "{name}".': '{flag} no puede tener la clave "{name}".',
  "{flag} takes KEY{separator}VALUE, or a JSON object.": "{flag} admite CLAVE{separator}VALOR, o un objeto JSON.",
  "It is unclear where one value of {flag} ends and the next begins.":
    "No está claro dónde termina un valor de {flag} y empieza el siguiente.",
  'Write them as JSON, such as ["a,b","c"].': 'Escríbelos en JSON, por ejemplo ["a,b","c"].',
  "This command runs another program, so it has no dry run.":
    "Este comando ejecuta otro programa, así que no tiene simulación.",
  "Save it as UTF-8.": "Guárdalo como UTF-8.",
  'In {flag}, "{name}" could be a home folder or a name in this folder.':
    'En {flag}, "{name}" podría ser una carpeta personal o un nombre de esta carpeta.',
  "Write the whole path, or ./{name} for the name in this folder.":
    "Escribe la ruta completa, o ./{name} para el nombre de esta carpeta.",
  "{flag} is an empty path.": "{flag} es una ruta vacía.",
  "{file} belongs to another user.": "{file} pertenece a otro usuario.",
  "If you trust the file, name it with --config {file}.": "Si confías en el archivo, indícalo con --config {file}.",
  '{file} sets "{name}" outside the section of "{command}", where a command with effects does not look.':
    '{file} define "{name}" fuera de la sección de "{command}", donde un comando con efectos no busca.',
  "Move the key into that section.": "Mueve la clave a esa sección.",
  '{file} sets "{name}", which a file that is only found in a folder cannot set.':
    '{file} define "{name}", que un archivo solo encontrado en una carpeta no puede definir.',
  '{file} sets "{name}", which could send the secret {secret} elsewhere.':
    '{file} define "{name}", lo que podría enviar el secreto {secret} a otro lugar.',
};

export default messages;
