/** Views, notes and questions. */
export default {
  "1,234.5": "1.234,5",
  yes: "sí",
  y: "s",
  no: "no",
  none: "nada",
  "Done.": "Hecho.",
  "No results.": "No hay resultados.",
  "Plan: {summary}": "Plan: {summary}",
  "{time} left": "faltan {time}",
  "hint:": "consejo:",
  "try:": "prueba:",
  "Try again in {time}.": "Vuelve a intentarlo dentro de {time}.",
  "Dry run: nothing was changed.": "Simulación: no se ha cambiado nada.",
  "To apply exactly this plan, replace --dry-run with {flag}":
    "Para aplicar este mismo plan, cambia --dry-run por {flag}",
  "Only {kept} of {total} entries of {path} are shown. Raise --max-output to see them all.":
    "Solo se muestran {kept} de las {total} entradas de {path}. Aumenta --max-output para verlas todas.",
  "Operation {id} had already run. This is its stored result.":
    "La operación {id} ya se había ejecutado. Este es el resultado que se guardó.",
  "Operation: {id}": "Operación: {id}",
  "There is more. For the next page, add {flag}": "Hay más. Para ver la página siguiente, añade {flag}",
  "Apply this plan?": "¿Aplicar este plan?",
  "Cancelled at a question.": "Cancelado durante una pregunta.",
  "Choose one": "Elige una opción",
};
