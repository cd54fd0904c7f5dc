import { expect, it } from "@effect/vitest"
import { Effect, Layer } from "effect"
import { deliveryController, resolverController } from "../../../controllers/mod.ts"
import { Finalizer } from "../../../domain/api/keys.ts"
import { deliveredDeployment } from "../../../domain/placement/delivered.ts"
import { Federator, SourceReader } from "../../../infra/mod.ts"
import { memoryCluster } from "../../../infra/testing/mod.ts"
import { key, settle } from "../../support/in_memory.ts"
import { secretEnv, template } from "../../support/manifests.ts"

const env = [secretEnv("PASSWORD", "db", "password")]
const spec = { workloadRef: { name: "web", uid: "web" }, placementName: "main", cityCode: "DFW" }

/** The cell's copy is from after the backup, and so is all that the manager's cache of Secrets has seen. */
it.effect.each([
  ["has no deployment", false],
  ["runs a later template, and still has the record of the restored one", true],
] as const)("G2: sends a restored template only once its copy is rewritten, to a cell that %s", ([, hasRecord]) =>
  Effect.gen(function* () {
    const cluster = memoryCluster({})
    cluster.secrets.put({ metadata: key("db"), type: "Opaque", data: { password: "b25l" } })
    const reader = yield* Effect.provide(Effect.service(SourceReader), cluster.layer)
    const restored = (yield* reader.describeFresh({ ...key("db"), kind: "Secret" }))!
    const lost = { ...restored, version: String(Number(restored.version) + 900), digest: "lost" }
    const copyOf = (source: typeof lost) => ({ ...source, stamp: { ...source, installation: "us" } })

    let cached = lost
    const cell = { copy: copyOf(lost), sent: 0 }
    const withLaterTemplate = (): any => {
      const deployment = cluster.deployments.get(key("web"))!
      const metadata = deliveredDeployment({ installation: "us", clusterName: "" }, deployment)
      return { metadata, spec: { ...deployment.spec, template: template({ env, image: "later" }) } }
    }
    const destination: any = {
      id: "cell",
      installation: "us",
      deployment: () => (hasRecord ? withLaterTemplate() : undefined),
      attempt: (_, reconcile) => reconcile,
      copy: () => Effect.sync(() => cell.copy),
      writeDeployment: () => Effect.sync(() => cell.sent++),
    }
    const listeners: any[] = []
    const federator = {
      ...(yield* Effect.provide(Effect.service(Federator), Federator.local)),
      finalizer: Finalizer.federator,
      route: () => destination,
      destination: () => destination,
      subscribe: (listener) => void listeners.push(listener),
    }
    const swapped = Layer.merge(
      Layer.succeed(Federator, federator),
      Layer.succeed(SourceReader, { ...reader, describe: () => Effect.sync(() => cached) }),
    )
    yield* Effect.all([resolverController, deliveryController]).pipe(
      Effect.provide(Layer.merge(cluster.layer, swapped)),
    )

    const scaleSettings = { minReplicas: 1 }
    cluster.deployments.put({ metadata: key("web"), spec: { ...spec, scaleSettings, template: template({ env }) } })
    yield* settle
    expect(cell.sent).toBe(0)
    cached = restored
    cell.copy = copyOf(restored)
    for (const listener of listeners)
      listener({ _tag: "Copy", destination: "cell", key: { ...key("db"), kind: "Secret" } })
    yield* settle
    expect(cell.sent).toBe(1)
  }),
)

it.effect("G10: looks again only at the deployments of the cell whose copy has changed", () =>
  Effect.gen(function* () {
    const cluster = memoryCluster({})
    cluster.secrets.put({ metadata: key("db"), type: "Opaque", data: { password: "b25l" } })
    const [looked, listeners] = [new Array<string>(), new Array<any>()]
    const cellFor = (id: string): any => ({
      id,
      deployment: () => undefined,
      attempt: () => Effect.sync(() => void looked.push(id)),
    })
    const cells = { DFW: cellFor("DFW"), ORD: cellFor("ORD") }
    const federator = Layer.succeed(Federator, {
      ...(yield* Effect.provide(Effect.service(Federator), Federator.local)),
      route: (city) => cells[city],
      destination: (id) => cells[id],
      subscribe: (listener) => void listeners.push(listener),
    })
    yield* Effect.provide(Effect.all([resolverController, deliveryController]), Layer.merge(cluster.layer, federator))
    for (const cityCode of Object.keys(cells)) {
      const own = { cityCode, scaleSettings: { minReplicas: 1 }, template: template({ env }) }
      cluster.deployments.put({ metadata: key(cityCode.toLowerCase()), spec: { ...spec, ...own } })
    }
    yield* settle
    looked.length = 0
    for (const listener of listeners)
      listener({ _tag: "Copy", destination: "ORD", key: { ...key("db"), kind: "Secret" } })
    yield* settle
    expect(looked).toEqual(["ORD"])
  }),
)
