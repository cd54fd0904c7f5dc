import { expect, it } from "@effect/vitest"
import { Effect, Fiber, Result } from "effect"
import { makeShared } from "../../../../infra/access/lookups.ts"
import { makeKeyedSemaphore } from "../../../../infra/runtime/keyed_semaphore.ts"
import { after, settle } from "../../../support/in_memory.ts"

/** Each lookup takes a second, and answers with its number. */
function counting() {
  const state = { begun: 0 }
  return { state, lookup: Effect.suspend(() => Effect.delay(Effect.succeed(++state.begun), 1000)) }
}

it.effect("answers a hundred callers with two lookups, and none with one that began before it asked", () =>
  Effect.gen(function* () {
    const [shared, { state, lookup }] = [yield* makeShared<number, never>(), counting()]
    const first = yield* Effect.forkChild(shared("web", lookup))
    yield* settle
    const others = Array.from({ length: 99 }, () => shared("web", lookup))
    const later = yield* Effect.forkChild(Effect.all(others, { concurrency: "unbounded" }))
    yield* after(2)
    expect(yield* Fiber.join(first)).toBe(1)
    expect(new Set(yield* Fiber.join(later))).toEqual(new Set([2]))
    expect(state.begun).toBe(2)
  }),
)

it.effect("answers the others when the first caller hangs up", () =>
  Effect.gen(function* () {
    const [shared, { lookup }] = [yield* makeShared<number, never>(), counting()]
    const first = yield* Effect.forkChild(shared("web", lookup))
    yield* settle
    const second = yield* Effect.forkChild(shared("web", lookup))
    yield* settle
    yield* Fiber.interrupt(first)
    yield* after(2)
    expect(yield* Fiber.join(second)).toBe(2)
  }),
)

it.effect("keeps no failure, and lets a lookup that hangs delay no other id", () =>
  Effect.gen(function* () {
    const shared = yield* makeShared<number, string>()
    yield* Effect.forkChild(shared("hangs", Effect.never))
    expect(yield* Effect.result(shared("web", Effect.fail("down")))).toEqual(Result.fail("down"))
    yield* settle
    expect(yield* shared("web", Effect.succeed(1))).toBe(1)
  }),
)

it.effect("G9: runs only so many at a time for one id, and keeps no other waiting", () =>
  Effect.gen(function* () {
    const [inTurn, { state, lookup }] = [yield* makeKeyedSemaphore(2), counting()]
    for (let count = 0; count < 5; count++) yield* Effect.forkChild(inTurn("a/dfw", lookup))
    yield* settle
    expect(state.begun).toBe(2)
    expect(yield* inTurn("a/ord", Effect.succeed("at once"))).toBe("at once")
    yield* after(2)
    expect(state.begun).toBe(5)
  }),
)
