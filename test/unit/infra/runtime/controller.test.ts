import { expect, it } from "@effect/vitest"
import { Effect, Latch, Logger } from "effect"
import { Instances } from "../../../../domain/api/instance.ts"
import { Workloads } from "../../../../domain/api/workload.ts"
import { ConfigMaps } from "../../../../domain/kube/core.ts"
import { controllerFor, keyedController, type ReconcileContext } from "../../../../infra/mod.ts"
import { memoryStore } from "../../../../infra/testing/mod.ts"
import { after, key, settle } from "../../../support/in_memory.ts"
import { template, workload } from "../../../support/manifests.ts"

const HOUR = 3600

function scene() {
  const [workloads, instances] = [memoryStore(Workloads), memoryStore(Instances)]
  const seen: string[] = []
  return {
    workloads,
    instances,
    add: (name: string, labels = {}) => workloads.put({ ...workload(name), metadata: { ...key(name), labels } }),
    builder: (more = {}) => controllerFor(Workloads, workloads, { name: "test", workers: 1, ...more }),
    reconcile: ({ name }) => Effect.sync(() => void seen.push(name)),
    /** The keys that were reconciled since the last call. */
    passes: Effect.map(settle, () => seen.splice(0)),
  }
}

it.effect("reconciles each object that there is, and then the changes that count", () =>
  Effect.gen(function* () {
    const { add, builder, reconcile, passes } = scene()
    add("early")
    yield* builder({ when: ({ metadata }) => !metadata.labels.ignored }).run(reconcile)
    expect(yield* passes).toEqual(["early"])
    add("late")
    add("early", { ignored: "true" })
    expect(yield* passes).toEqual(["late"])
  }),
)

it.effect("reconciles the present and the former owner of what it owns, and no owner of another kind", () =>
  Effect.gen(function* () {
    const { instances, builder, reconcile, passes } = scene()
    yield* builder().owns(instances).run(reconcile)
    const ownBy = (kind: string, name: string) => {
      const ownerReferences = [{ apiVersion: "v1", kind, name, uid: name, controller: true }]
      instances.put({ metadata: { ...key("child"), ownerReferences }, spec: template().spec })
      return passes
    }
    expect(yield* ownBy("Job", "stranger")).toEqual([])
    expect(yield* ownBy("Workload", "first")).toEqual(["first"])
    expect(yield* ownBy("Workload", "second")).toEqual(["second", "first"])
  }),
)

it.effect("keeps a key's state between passes, and drops it when its object goes or is replaced", () =>
  Effect.gen(function* () {
    const { workloads, add, builder } = scene()
    const { stateOf } = yield* builder().run((_key, { state }: ReconcileContext<{ passes: number }>) =>
      Effect.sync(() => void (state.passes = (state.passes ?? 0) + 1)),
    )
    const stateAfter = (change: () => unknown) =>
      Effect.andThen(
        Effect.sync(change),
        Effect.map(settle, () => stateOf(key("web"))),
      )
    expect(yield* stateAfter(() => add("web"))).toEqual({ passes: 1 })
    const { metadata } = workloads.get(key("web"))!
    expect(yield* stateAfter(() => add("web", { edited: "true" }))).toEqual({ passes: 2 })
    expect(yield* stateAfter(() => workloads.delete(key("web")))).toBeUndefined()
    // Even the same UID, as after a restore, finds nothing left.
    expect(yield* stateAfter(() => workloads.put({ ...workload("web"), metadata }))).toEqual({ passes: 1 })
  }),
)

it.effect("logs a watch that throws, and the other watches and controllers still hear of the change", () =>
  Effect.gen(function* () {
    const { workloads, add, builder, reconcile, passes } = scene()
    const logged: string[] = []
    const logger = Logger.make(({ logLevel, message }) => logged.push(`${logLevel} ${String(message)}`))
    const faulty = keyedController({ name: "faulty", workers: 1 })
      .watches(workloads, () => expect.unreachable("a bug"))
      .watches(workloads, () => [key("second watch")])
    yield* Effect.provide(faulty.run(reconcile), Logger.layer([logger]))
    yield* builder().run(reconcile)
    add("web")
    expect(yield* passes).toEqual(["second watch", "web"])
    expect(logged).toEqual([expect.stringMatching(/^Error .*a bug/)])
  }),
)

it.effect("heals a missed wake-up at the next resync, which comes after 60 to 66 minutes", () =>
  Effect.gen(function* () {
    const { add, builder, reconcile, passes } = scene()
    const configMaps = memoryStore(ConfigMaps)
    const silent = { subscribe: () => {}, contents: () => ["from an event"] }
    add("web")
    configMaps.put({ metadata: key("config") })
    yield* builder()
      .watches(configMaps, (object) => [object])
      .watchesEvents(silent, (name) => [key(name)])
      .run(reconcile)
    expect(yield* passes).toEqual(["web", "config"])
    for (const [quiet, until] of [
      [HOUR - 1, 0.1 * HOUR + 1],
      [0.9 * HOUR - 1, 0.2 * HOUR + 1],
    ]) {
      yield* after(quiet!)
      expect(yield* passes).toEqual([])
      yield* after(until!)
      expect(yield* passes).toEqual(["web", "config", "from an event"])
    }
  }),
)

it.effect(
  "G9: keeps only so many keys for a destination that hangs, and then makes up for those that it dropped",
  () =>
    Effect.gen(function* () {
      const [answers, seen, existing] = [yield* Latch.make(), new Array<string>(), new Array<any>()]
      let announce: any
      yield* keyedController<any>({ name: "test", workers: 1 })
        .watchesEvents({ subscribe: (listener) => void (announce = listener), contents: () => existing }, (one) => [
          one,
        ])
        .run(({ namespace, name }) => answers.whenOpen(Effect.sync(() => void seen.push(`${namespace}/${name}`))))
      const onCell = (namespace: string, name: string) => ({ namespace, name, destination: "cell" })
      const drained = Effect.repeat(
        Effect.suspend(() => Effect.map(Effect.as(settle, seen.length), (before) => seen.length === before)),
        { until: Boolean },
      )

      for (let number = 0; number < 30_000; number++) announce(onCell("noisy", `gone-${number}`))
      existing.push(onCell("noisy", "real"), onCell("quiet", "real"), onCell("quiet", "unchanged"))
      existing.slice(0, 2).forEach(announce)
      yield* Effect.andThen(answers.open, drained)
      // One was running already.
      expect(seen.filter((id) => id.includes("gone"))).toHaveLength(20_001)
      expect(seen.slice(0, 3)).toContain("quiet/real")
      expect(seen.filter((id) => !id.includes("gone"))).toEqual(["quiet/real", "noisy/real"])

      seen.length = 0
      for (let number = 0; number < 200; number++) announce(onCell("noisy", `later-${number}`))
      yield* drained
      expect(seen).toHaveLength(200)
    }),
  60_000,
)
