// Google's Gemini API.
export const generateContent = {
  path: /:(streamG|g)enerateContent(\?|$)/,

  read: ({ contents, tools = [] }) => ({
    tools: tools.flatMap(({ functionDeclarations = [] }) => functionDeclarations),
    conversation: contents
      .flatMap(({ parts }) => parts)
      .map(({ functionCall, functionResponse, text = "" }) => ({
        isCall: functionCall !== undefined,
        text: functionResponse ? Object.values(functionResponse.response).join("\n") : text,
      })),
  }),

  reply({ generationConfig }, _turn, call, url) {
    const wantsJson = generationConfig?.responseMimeType === "application/json";
    const lastWord = { text: wantsJson ? "{}" : "Done." };
    const part = call ? { functionCall: { name: call[0], args: call[1] } } : lastWord;
    const reply = {
      candidates: [{ index: 0, finishReason: "STOP", content: { role: "model", parts: [part] } }],
      usageMetadata: { promptTokenCount: 1, candidatesTokenCount: 1, totalTokenCount: 2 },
    };
    return url.includes(":stream") ? { events: [reply] } : { json: reply };
  },
};
