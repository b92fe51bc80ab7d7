import NextAuth from "next-auth";
import type { NextRequest } from "next/server";
import { pageHost } from "@/lib/portal/server/page-host";

async function handle(
  request: NextRequest,
  context: { params: Promise<{ nextauth: string[] }> },
): Promise<Response> {
  return NextAuth(request, context, await pageHost().authOptions(request.headers));
}

export { handle as GET, handle as POST };
