import type { ToolPrice } from "@/lib/core/pricing/tools/price-tool";
import type { AgentCall } from "@/lib/core/pricing/tools/tool-call";
import type { Surroundings } from "./surroundings";

export interface PricedCall {
  call: AgentCall;
  price: ToolPrice;
  surroundings: Surroundings;
  prompt?: () => string | null | Promise<string | null>;
  /** The built-in tool that it was priced as, at the policy's word. */
  builtIn?: string;
  /** Another process must be able to report the same files. */
  isKeyed?: boolean;
}
