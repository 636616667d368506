const http: Record<string, string> = {
  'The value "{value}" cannot stand for {name} in an address.':
    'El valor "{value}" no puede ocupar el lugar de {name} en una dirección.',
  "The address {text} must be an http or https URL with no user or password.":
    "La dirección {text} debe ser una URL http o https sin usuario ni contraseña.",
  "You are not logged in to {address}.": "No has iniciado sesión en {address}.",
  'Run "auth login".': 'Ejecuta "auth login".',
  "Store a login for later commands": "Guarda una sesión para los próximos comandos",
  "Forget a stored login": "Olvida una sesión guardada",
  "Show who is logged in, and the stored profiles": "Muestra quién inició sesión y los perfiles guardados",
  "Print the token, for another program": "Imprime el token, para otro programa",
  "No server is chosen.": "No se ha elegido un servidor.",
  'Run "auth login --server URL", or set {variable}.': 'Ejecuta "auth login --server URL" o define {variable}.',
  "There is no profile {profile}.": "No existe el perfil {profile}.",
  'Run "auth login --profile {profile}".': 'Ejecuta "auth login --profile {profile}".',
  "The token is not known to belong to {address}, so it was not sent there.":
    "No consta que el token pertenezca a {address}, así que no se envió allí.",
  'If it does, name that server in {variable}, or run "auth login --server {address}".':
    'Si le pertenece, indica ese servidor en {variable} o ejecuta "auth login --server {address}".',
  "The login was not granted: {reason}": "No se concedió el inicio de sesión: {reason}",
  "Open {url} and enter the code {code}.": "Abre {url} e introduce el código {code}.",
  "The service refused the request as it is": "El servicio rechazó la petición tal como está",
  "The service needs a valid credential": "El servicio necesita una credencial válida",
  "The credential does not allow this": "La credencial no lo permite",
  "The service has no such thing": "El servicio no tiene lo que se pide",
  "The request conflicts with the service's state": "La petición choca con el estado del servicio",
  "The service's certificate is not trusted": "El certificado del servicio no es de confianza",
  "The service asks for fewer requests": "El servicio pide menos peticiones",
  "The service failed": "El servicio falló",
  "The service was not reached, or its answer was lost": "No se llegó al servicio o se perdió su respuesta",
  "The answer is too large, or not what was expected": "La respuesta es demasiado grande o no es la esperada",
  "The address, the proxy or the stored login cannot be used":
    "No se puede usar la dirección, el proxy o la sesión guardada",
  "The login could not be written to disk": "No se pudo escribir la sesión en el disco",
  "The header {name} has a character that HTTP cannot carry.":
    "La cabecera {name} tiene un carácter que HTTP no admite.",
  "The service was silent for {seconds} s after {request}.": "El servicio calló durante {seconds} s tras {request}.",
  "The answer to {request} is larger than {maxBytes} bytes.": "La respuesta a {request} supera los {maxBytes} bytes.",
  "The login of profile {profile} could not be saved ({reason}).":
    "No se pudo guardar la sesión del perfil {profile} ({reason}).",
  "The login of profile {profile} cannot be read ({reason}).":
    "No se puede leer la sesión del perfil {profile} ({reason}).",
  'Run "auth login" again.': 'Ejecuta "auth login" de nuevo.',
  "The certificate for {request} is not trusted: {reason}":
    "El certificado para {request} no es de confianza: {reason}",
  "To trust a private authority, name its certificate's file in NODE_EXTRA_CA_CERTS.":
    "Para confiar en una autoridad privada, indica el archivo de su certificado en NODE_EXTRA_CA_CERTS.",
  "No connection could be made for {request}: {reason}": "No se pudo conectar para {request}: {reason}",
  "The answer to {request} is compressed with {encoding}, which cannot be read.":
    "La respuesta a {request} está comprimida con {encoding}, que no se puede leer.",
  "The file {file} changed while {request} was sending it.": "El archivo {file} cambió mientras {request} lo enviaba.",
  "The answer to {request} was lost: {reason}": "Se perdió la respuesta a {request}: {reason}",
  "The answer to {request} holds no list of items.": "La respuesta a {request} no contiene una lista de elementos.",
  "The answer to {request} has a malformed link to its next page.":
    "La respuesta a {request} tiene mal formado el enlace a su página siguiente.",
  "The answer to {request} is the same page again.": "La respuesta a {request} es otra vez la misma página.",
  "The service's list shrank between two pages, so items may have been skipped.":
    "La lista del servicio se acortó entre dos páginas, así que pueden faltar elementos.",
  "There is no readable file {file} to upload.": "No hay un archivo legible {file} que subir.",
  "The variable {name} must be the http or https URL of a proxy.":
    "La variable {name} debe ser la URL http o https de un proxy.",
  "The answer to {request} is not JSON. Its type is {type}.": "La respuesta a {request} no es JSON. Su tipo es {type}.",
  "The answer to {request} is not UTF-8, as JSON must be. Its type is {type}.":
    "La respuesta a {request} no está en UTF-8, como exige JSON. Su tipo es {type}.",
  "The answer to {request} is only a part of the content.": "La respuesta a {request} es solo una parte del contenido.",
  "The server did not answer {request} in HTTPS.": "El servidor no respondió a {request} en HTTPS.",
  "If it speaks plain HTTP, begin its address with http://.":
    "Si usa HTTP sin cifrar, empieza su dirección con http://.",
  "The address of the service": "La dirección del servicio",
  "A token to use in place of the stored login": "Un token que usar en lugar de la sesión guardada",
  "Which stored login to use": "Qué sesión guardada usar",
  "Log in to the service": "Inicia sesión en el servicio",
  "The service answered {request} with {status}: {explanation}":
    "El servicio respondió a {request} con {status}: {explanation}",
};

export default http;
