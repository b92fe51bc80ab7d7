import { useState } from "react";

/**
 * A setting as it stood when its form opened, to send as `based_on`. The page's own copy follows
 * the log, so it would vouch for a change that the form never showed.
 */
export function useAsOpened<Setting>(setting: Setting): Setting {
  return useState(setting)[0];
}
