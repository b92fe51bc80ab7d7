import { z } from "zod";

export const ownNotifications = z.object({
  outcomes: z
    .boolean()
    .describe("Whether you are told, by mail or push, how the holds of your own agents ended."),
});
