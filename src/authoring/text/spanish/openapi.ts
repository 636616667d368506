const openapi: Record<string, string> = {
  "The service departs from its description: {place} {problem}.":
    "El servicio se aparta de su descripción: {place} {problem}.",
  "The service may remove this operation.": "El servicio puede retirar esta operación.",
  "The service sent the same page again, so the list ends here.":
    "El servicio volvió a enviar la misma página, así que la lista termina aquí.",
  "The secret {name} comes from a variable, so --server cannot choose where it goes.":
    "El secreto {name} viene de una variable, así que --server no puede elegir adónde va.",
  "Name the server in its variable, or log in to it.": "Indica el servidor en su variable, o inicia sesión en él.",
  "The file to upload": "El archivo que se sube",
  "The fields that have no flag of their own": "Los campos que no tienen una opción propia",
  "The operation cannot be a command": "La operación no puede ser un comando",
  "{route} cannot be called: {reason}": "No se puede llamar a {route}: {reason}",
  "{place}: version {version} cannot be read. Use Swagger 2.0, or OpenAPI 3.0 or 3.1.":
    "{place}: no se puede leer la versión {version}. Usa Swagger 2.0, u OpenAPI 3.0 o 3.1.",
  "TRACE requests cannot be sent.": "No se pueden enviar peticiones TRACE.",
  "The service says that it has more than this answer holds.":
    "El servicio indica que tiene más de lo que contiene esta respuesta.",
  "{place}: a reference cannot be followed: {reason}": "{place}: no se puede seguir una referencia: {reason}",
  "No state was read that could be sent back": "No se leyó un estado que se pueda volver a enviar",
  "The service did not take back the earlier value of {fields}.":
    "El servicio no recuperó el valor anterior de {fields}.",
  "{request} cannot be undone from the state that was read.":
    "No se puede deshacer {request} a partir del estado que se leyó.",
  "Absent if the resource cannot be read": "Falta si el recurso no se puede leer",
  "Not sent, so a PUT may reset them": "No se envían, así que un PUT puede reiniciarlos",
  "What a dry run would delete": "Lo que se borraría, en una simulación",
  "The resource cannot be read ({status}), so the plan is only the request.":
    "El recurso no se puede leer ({status}), así que el plan es solo la petición.",
};

export default openapi;
