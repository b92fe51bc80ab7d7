/** The text in a message's content, which is a string or a list of parts. */
export function textOf(content) {
  if (typeof content === "string") return content;
  return (content ?? []).map((part) => part.text ?? textOf(part.content)).join("\n");
}
