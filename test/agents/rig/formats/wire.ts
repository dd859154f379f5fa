/** The text of a message's content, which every format gives as a string or as parts that may have a `text`. */
export function textOf(content) {
  if (Array.isArray(content)) return content.map(textOf).filter(Boolean).join("\n");
  return typeof content === "string" ? content : (content?.text ?? "");
}

/** Server-sent events. One that has a `type` is named after it, and a string is sent as it is. */
export function eventStream(events) {
  const frame = (event) =>
    `${event.type ? `event: ${event.type}\n` : ""}data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`;
  return { type: "text/event-stream", content: events.map(frame).join("") };
}
