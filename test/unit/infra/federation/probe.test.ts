import { expect, it } from "@effect/vitest"
import { Clock, Effect, Latch } from "effect"
import { TestClock } from "effect/testing"
import { Unreachable } from "../../../../infra/cluster/errors.ts"
import { keepProbing } from "../../../../infra/federation/probe.ts"

const DOWN = { refuses: Effect.fail(new Unreachable({ message: "refused" })), hangs: Effect.never }

for (const [how, down] of Object.entries(DOWN)) {
  it.effect(`notices a cell that ${how} within 60 s, then seldom asks, and uses it within 10 s of its return`, () =>
    Effect.gen(function* () {
      const answering = yield* Latch.make()
      const seen = { isUp: true, requests: 0, health: "" }
      const request = Effect.suspend(() => (seen.requests++, seen.isUp ? Effect.void : down))
      yield* keepProbing({
        subject: "cell",
        feeds: [],
        answering,
        knock: request,
        ask: () => request,
        heartbeat: (now) => ({ renewTime: "", seenAt: now }),
        afterEach: ({ _tag }) => Effect.sync(() => void (seen.health = _tag)),
      })
      const cachesMayTry = Effect.map(
        Effect.forkChild(answering.await, { startImmediately: true }),
        (fiber) => fiber.pollUnsafe() !== undefined,
      )

      // Each return falls at another moment between two probes.
      for (let offset = 0; offset < 8000; offset += 900) {
        seen.isUp = false
        yield* TestClock.adjust("60 seconds")
        expect([seen.health, yield* cachesMayTry]).toEqual(["Unreachable", false])

        const [before, since] = [seen.requests, yield* Clock.currentTimeMillis]
        yield* TestClock.adjust(60_000 + offset)
        expect(((yield* Clock.currentTimeMillis) - since) / (seen.requests - before)).toBeGreaterThan(4500)

        seen.isUp = true
        yield* TestClock.adjust("8 seconds")
        expect([seen.health, yield* cachesMayTry]).toEqual(["Healthy", true])
      }
    }),
  )
}

it.effect("probes cells that began at different moments in one waking", () =>
  Effect.gen(function* () {
    const wakings = new Set<number>()
    const note = Effect.map(Clock.currentTimeMillis, (now) => wakings.add(now))
    for (const ask of [note, note, note, Effect.andThen(note, DOWN.refuses), Effect.andThen(note, DOWN.refuses)]) {
      const heartbeat = (now: number) => ({ renewTime: "", seenAt: now })
      yield* keepProbing({ subject: "cell", feeds: [], ask: () => ask, heartbeat, afterEach: () => Effect.void })
      yield* TestClock.adjust(130)
    }
    yield* TestClock.adjust("60 seconds")
    wakings.clear()
    yield* TestClock.adjust("35 seconds")
    // Seven rounds for those that answer, and five for the others.
    expect(wakings.size).toBeGreaterThanOrEqual(7)
    expect(wakings.size).toBeLessThanOrEqual(12)
  }),
)
