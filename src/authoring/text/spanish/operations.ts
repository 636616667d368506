/** Rollbacks, secrets that were not kept, and whose operations are pruned. */
export default {
  "The input {name} of operation {id} was {kept}, apart from its secrets.":
    "La entrada {name} de la operación {id} era {kept}, sin contar sus secretos.",
  "Give that input again, with the same values beside its secrets.":
    "Vuelve a dar esa entrada, con los mismos valores junto a sus secretos.",
  "Operation {id} acted on {target}, and this run would act elsewhere.":
    "La operación {id} actuó sobre {target}, y esta ejecución actuaría en otro lugar.",
  "The size of what is kept for undo on this machine": "El tamaño de lo que se guarda en esta máquina para deshacerla",
  "The operation is another user's": "La operación es de otro usuario",
  "Operation {id} belongs to another user or machine.": "La operación {id} pertenece a otro usuario o a otra máquina.",
  "Pass --all-users to prune it all the same.": "Pasa --all-users para eliminarla de todos modos.",
  "Also those of other users and machines, who can then not undo them":
    "También las de otros usuarios y máquinas, que ya no podrán deshacerlas",
  "The operations of other users and machines ({count}) are kept. --all-users prunes them too.":
    "Se conservan las operaciones de otros usuarios y máquinas ({count}). --all-users las elimina también.",
  "This step needs a secret from an earlier run, and secrets are not kept.":
    "Este paso necesita un secreto de una ejecución anterior, y los secretos no se guardan.",
  "Nothing can give the secret back, so make this change by other means.":
    "Nada puede recuperar el secreto, así que haz este cambio por otros medios.",
  "A step failed, so the steps before it were undone.": "Un paso ha fallado, así que se han deshecho los anteriores.",
  "A step failed, and not all of the steps before it could be undone.":
    "Un paso ha fallado y no se han podido deshacer todos los anteriores.",
};
