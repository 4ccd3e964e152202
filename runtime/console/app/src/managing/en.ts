export default {
  advanced: "Advanced settings",
  description: "Description",
  name_hint: "Letters, digits and _ . - only. It never changes.",
  one_a_line: "One on each line",
  choose_file: "Choose a file, or drop it here",
  used_by: "Used by",
  unused: "Not used",
  dictionary: "Dictionary {name}",
  delete_title: "Delete {name}?",
  deleted: "{name} was deleted",
  in_use: "{name} cannot be deleted while these use it: {users}",
  secret: {
    kept: "Stored. Leave empty to keep it",
    stale: "The connection changed: enter it again",
    remove: "Remove the stored value ({name})",
  },
  choices: {
    on: {
      failed: "A run fails",
      retries: "Retries run out",
      blocked: "Rows are blocked",
      check: "A check fails",
      jump: "Dirty rows jump",
    },
  },
  errors: {
    changed_meanwhile: "Someone has changed this since you opened it. Close this, look at their change, and try again.",
    in_use: "{message}",
    secret_needed: "The address or login has changed, so the stored {field} cannot be used. Enter it again.",
    setting_needed: "Fill in {field}.",
    password_in_setting: "{field} seems to hold a login or a password. Put those in their own fields.",
  },
};
