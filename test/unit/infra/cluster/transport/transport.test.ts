import { once } from "node:events"
import { createServer, type ServerResponse } from "node:http"
import { expect, it, vi } from "@effect/vitest"
import { Duration, Effect, Fiber } from "effect"
import { readText } from "../../../../../infra/cluster/transport/body.ts"
import { makeTransport } from "../../../../../infra/cluster/transport/transport.ts"

/** It answers at once, but holds what asks for `/held`. */
const serving = Effect.gen(function* () {
  const seen = { connections: 0, held: new Array<ServerResponse>() }
  const server = createServer((request, response) =>
    request.url === "/held" ? seen.held.push(response) : response.end("{}"),
  ).on("connection", () => seen.connections++)
  yield* Effect.acquireRelease(
    Effect.promise(() => once(server.listen(0, "127.0.0.1"), "listening")),
    () => Effect.sync(() => server.close().closeAllConnections()),
  )
  const address = new URL(`http://127.0.0.1:${(server.address() as any).port}`)
  const transport = yield* makeTransport(Effect.succeed<any>({ what: "it", server: address, cluster: {}, user: {} }))
  const send = (path: string, longLived = false) =>
    transport({ method: "GET", path, headers: {}, deadline: Duration.minutes(1), longLived }, readText)
  const untilHeld = (count: number) =>
    Effect.promise(() => vi.waitFor(() => expect(seen.held).toHaveLength(count), { timeout: 20_000 }))
  return { seen, send, untilHeld }
})

it.live("takes one connection for lists and watches that follow one another", () =>
  Effect.gen(function* () {
    const { seen, send } = yield* serving
    for (const longLived of [false, false, true, true, false, true]) yield* send("/", longLived)
    expect(seen.connections).toBe(1)
  }),
)

it.live("has at most 32 requests under way, and lets a watch pass them", () =>
  Effect.gen(function* () {
    const { seen, send, untilHeld } = yield* serving
    const requests = yield* Effect.forEach(Array(33), () => Effect.forkChild(send("/held")))
    yield* untilHeld(32)
    expect(yield* send("/", true)).toMatchObject({ ok: true })
    expect(seen.held).toHaveLength(32)

    // One that is given up makes room too.
    yield* Fiber.interrupt(requests[0]!)
    yield* untilHeld(33)
  }),
)
