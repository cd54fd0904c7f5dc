/** Follows the cell Secrets: one connection for each, its role, and its finalizer. */
import { Clock, Duration, Effect, Exit, Result, Schema, Scope } from "effect"
import type { Cell } from "../../../domain/api/fleet/cell.ts"
import { Annotation, Finalizer, Label } from "../../../domain/api/keys.ts"
import { sameJson } from "../../../domain/canonical_json.ts"
import { type Naming, namingBy } from "../../../domain/fleet/secrets.ts"
import { type DataObject, Secrets } from "../../../domain/kube/core.ts"
import {
  compareText,
  hasFinalizer,
  isTerminating,
  ObjectMeta,
  olderFirst,
  type Resource,
} from "../../../domain/kube/meta.ts"
import { isLeaving, keptBecause } from "../../../domain/namespaces/mark.ts"
import type { CellHealth } from "../../../domain/placement/cell_health.ts"
import { assignRoles, type CellRole } from "../../../domain/placement/cells.ts"
import { ClusterName } from "../../../telemetry/mod.ts"
import { Allowance, allowanceOf, DEFAULT_CACHE_BYTES, roomFor } from "../../cluster/allowance.ts"
import { ClusterClient } from "../../cluster/client.ts"
import { makeStore, withFinalizer, withoutFinalizer } from "../../cluster/store.ts"
import { EventRecorder, subjectOf } from "../../event_recorder.ts"
import { keyedController } from "../../runtime/controller.ts"
import { Readiness } from "../../runtime/readiness.ts"
import { Timings } from "../../runtime/timings.ts"
import { requeueAfter, type WorkKey, type WorkQueue } from "../../runtime/work_queue.ts"
import { Settings } from "../../settings.ts"
import { Stores } from "../../stores.ts"
import type { FederationEvent } from "../federator.ts"
import type { Tenancy } from "../tenancy.ts"
import { MakeCellClient } from "./cell_client.ts"
import { type CellConnection, connectCell } from "./cell_connection.ts"
import { cityOfSecret, encodedKubeconfig, isCellSecret, kubeconfigOf } from "./cell_secret.ts"

export interface LinkedCell {
  /** The Secret's name. */
  readonly id: string
  /** The Cell that it stands for. */
  readonly naming: Naming | undefined
  readonly city: string | undefined
  /** The Secret's own label, as it is spelt. */
  readonly label: string | undefined
  readonly role: CellRole
  readonly health: CellHealth
  /** The Secret has its finalizer. Until then nothing is written to the cell. */
  readonly claimed: boolean
  /** Set while the cell may be written to. */
  readonly connection: CellConnection | undefined
  readonly hasTooManyInstances?: boolean | undefined
}

interface Link {
  readonly kubeconfig: string
  readonly scope: Scope.Closeable
  readonly connection: CellConnection | undefined
  readonly health: () => CellHealth
  warnings: ReadonlyArray<string>
  published?: string | undefined
}

/** What `publish` takes from a link. */
const findingsOf = ({ health, connection }: Link): string =>
  JSON.stringify([health(), connection?.clusterId(), connection?.hasTooManyInstances()])

/** Each new Workload changes the count on every Cell, which has no bearing on any link. */
function onlyCounts(before: Cell | undefined, after: Cell): boolean {
  const rest = ({ metadata, spec, status }: Cell) => [
    { ...metadata, resourceVersion: undefined },
    spec,
    { ...status, deployments: undefined },
  ]
  return before !== undefined && sameJson(rest(before), rest(after))
}

const NAMESPACES_SHOWN = 10

const encoded = Schema.optionalKey(Schema.String)

/** A Cell may come to refer to any Secret of the namespace. Of the others' values, such as Helm's releases, none is held. */
const KubeconfigSecrets: Resource<DataObject> = {
  ...Secrets,
  schema: Schema.Struct({
    metadata: ObjectMeta,
    data: Schema.optionalKey(Schema.Struct({ kubeconfig: encoded, value: encoded })),
  }),
}

export const followCells = Effect.fnUntraced(function* (options: {
  readonly tenancy: Tenancy
  readonly emit: (event: FederationEvent) => void
  readonly onCells: (cells: ReadonlyArray<LinkedCell>) => void
}): Effect.fn.Return<void, never, ClusterClient | EventRecorder | Settings | Stores | Scope.Scope> {
  const settings = yield* Settings
  const events = yield* EventRecorder
  const makeClient = yield* MakeCellClient
  const scope = yield* Effect.scope
  const { reconnect, removalPatience } = yield* Timings
  const { namespace } = settings
  const objects = yield* (yield* Stores).cells
  const ownRoom = roomFor(yield* (yield* Stores).deployments)
  const referringTo = objects.index(({ spec }) => (spec.secretRef ? [spec.secretRef.name] : []))
  const counts = (secret: DataObject) => isCellSecret(secret) || referringTo(secret.metadata.name).length > 0
  const secrets = yield* makeStore(yield* ClusterClient, KubeconfigSecrets, { namespace })
  yield* (yield* Readiness).follow(secrets)
  const links = new Map<string, Link>()
  let cells: ReadonlyArray<LinkedCell> = []
  let queue: WorkQueue<WorkKey> | undefined

  /** Each cell is a destination with a worker of its own, since looking into one can hang. */
  const keyFor = (name: string): WorkKey => ({ namespace, name, destination: name })

  function linkOf(secret: DataObject): Link | undefined {
    const link = links.get(secret.metadata.name)
    return link?.kubeconfig === encodedKubeconfig(secret) ? link : undefined
  }

  function publish(): void {
    const all = secrets.all().filter(counts).toSorted(olderFirst)
    const nameFor = namingBy(objects.all())
    const namingOf = (secret: DataObject) => nameFor(secret.metadata.name, cityOfSecret(secret))
    const roles = assignRoles(
      all.map((secret) => ({
        name: secret.metadata.name,
        city: namingOf(secret)?.city,
        cell: namingOf(secret)?.cell,
        deleted: isTerminating(secret),
        claimed: hasFinalizer(secret, Finalizer.federator),
        clusterId: linkOf(secret)?.connection?.clusterId() ?? secret.metadata.annotations?.[Annotation.clusterId],
      })),
    )
    const before = new Map(cells.map(({ id, role }) => [id, role]))
    cells = all.map((secret) => {
      const link = linkOf(secret)
      const role = roles.get(secret.metadata.name) ?? { _tag: "Idle" }
      const health = link?.health() ?? { _tag: "Connecting" }
      const claimed = hasFinalizer(secret, Finalizer.federator)
      const answers = health._tag === "Healthy" || health._tag === "ManagerDown"
      const usable = claimed && answers && (role._tag === "Serving" || role._tag === "Draining")
      const connection = usable ? link?.connection : undefined
      const [{ name: id, labels }, naming] = [secret.metadata, namingOf(secret)]
      const [label, hasTooManyInstances] = [labels?.[Label.topologyCity], connection?.hasTooManyInstances()]
      return { id, naming, city: naming?.city, label, role, health, claimed, connection, hasTooManyInstances }
    })
    for (const link of links.values()) link.published = findingsOf(link)
    options.onCells(cells)
    // One Secret's change can alter the role of any other.
    for (const { id, role } of cells) if (!sameJson(before.get(id), role)) queue?.add(keyFor(id))
  }

  const connect = Effect.fnUntraced(function* (secret: DataObject): Effect.fn.Return<Link> {
    const id = secret.metadata.name
    const own = yield* Scope.fork(scope)
    const wake = () => queue?.add(keyFor(id))
    const emit = (event: FederationEvent): void => {
      options.emit(event)
      if (cells.some((cell) => cell.id === id && cell.role._tag === "Draining")) wake()
    }
    const result = yield* makeClient(id, kubeconfigOf(secret, settings)).pipe(
      Effect.flatMap((client) => connectCell({ id, client, tenancy: options.tenancy, emit, onProbe: wake })),
      Effect.provideService(ClusterName, id),
      Effect.provideService(
        Allowance,
        allowanceOf(() => (settings.cellCacheBytes ?? DEFAULT_CACHE_BYTES) + ownRoom()),
      ),
      Scope.provide(own),
      Effect.result,
    )
    const link = { kubeconfig: encodedKubeconfig(secret), scope: own, warnings: [] }
    if (Result.isSuccess(result)) return { ...link, connection: result.success, health: () => result.success.health() }
    const problem = "has a kubeconfig that cannot be used"
    return {
      ...link,
      connection: undefined,
      health: () => ({ _tag: "Unreachable", problem, detail: result.failure.message }),
    }
  })

  function warningsOf({ role, health, connection }: LinkedCell, now: number): ReadonlyArray<readonly [string, string]> {
    const left = (connection?.destination.namespaces.unknown() ?? [])
      .filter((found) => !isLeaving(found, now, Duration.toMillis(removalPatience)))
      .toSorted((a, b) => compareText(a.metadata.name, b.metadata.name))
    const unknown = left.map(({ metadata }) => metadata.name)
    const shown = [...unknown.slice(0, NAMESPACES_SHOWN), ...(unknown.length > NAMESPACES_SHOWN ? ["..."] : [])]
    const kept = left.filter(keptBecause).slice(0, NAMESPACES_SHOWN)
    const warnings: ReadonlyArray<readonly [string, string | false | undefined]> = [
      ["CellNotUsed", role._tag !== "Serving" && role.warning],
      ["CellUnreachable", health._tag === "Unreachable" && health.detail],
      ["CellUnreachable", health._tag === "ManagerDown" && `The cell ${health.problem}`],
      [
        "UnknownNamespaces",
        unknown.length > 0 &&
          `The project does not know these namespaces on the cell, which are left alone: ${shown.join(", ")}`,
      ],
      ...kept.map(
        (found) =>
          ["NamespaceKept", `The cell keeps namespace "${found.metadata.name}". ${keptBecause(found)}`] as const,
      ),
    ]
    return warnings.flatMap(([reason, message]) => (message ? [[reason, message] as const] : []))
  }

  const warn = ({ metadata }: DataObject, reason: string, message: string) =>
    events.record(subjectOf(Secrets, metadata), {
      type: "Warning",
      reason,
      message,
      component: "federator",
      standing: true,
    })

  const reconcile = Effect.fnUntraced(function* ({ name }: WorkKey) {
    const stored = secrets.get({ namespace, name })
    const secret = stored && counts(stored) ? stored : undefined
    const old = links.get(name)
    // A credential plugin or a mounted file may fail only for a while.
    if (old && (!secret || !linkOf(secret) || !old.connection)) {
      if (!secret || !linkOf(secret)) links.delete(name)
      yield* Scope.close(old.scope, Exit.void)
    }
    if (secret && !links.get(name)?.connection)
      links.set(name, { ...(yield* connect(secret)), warnings: links.get(name)?.warnings ?? [] })
    const link = links.get(name)
    // It goes through every cell, and most probes find nothing new.
    if (!link || link.published !== findingsOf(link)) publish()
    const cell = cells.find(({ id }) => id === name)
    if (!secret || !link || !cell) return undefined

    const warnings = warningsOf(cell, yield* Clock.currentTimeMillis)
    for (const [reason, message] of warnings.filter(([, text]) => !link.warnings.includes(text))) {
      yield* warn(secret, reason, message)
    }
    link.warnings = warnings.map(([, message]) => message)

    const clusterId = link.connection?.clusterId()
    if (cell.role._tag === "Serving" && clusterId !== undefined) {
      const earlier = secret.metadata.annotations?.[Annotation.clusterId]
      if (earlier !== undefined && earlier !== clusterId) {
        const message = `The Secret now names another cluster. What was delivered to the earlier one, whose kube-system namespace has the UID ${earlier}, is left there`
        yield* warn(secret, "CellReplaced", message)
      }
      const finalizers = withFinalizer(secret, Finalizer.federator)
      yield* secrets.update(secret, { finalizers, annotations: { [Annotation.clusterId]: clusterId } })
    } else if (
      cell.role._tag === "Idle" ||
      (cell.role._tag === "Draining" && cell.connection && (yield* cell.connection.destination.isClean))
    ) {
      yield* secrets.update(secret, { finalizers: withoutFinalizer(secret, Finalizer.federator) })
    }
    return link.connection ? undefined : yield* requeueAfter(reconnect)
  })

  // Not for each object that is there already.
  let following = false
  secrets.subscribe(() => following && publish())
  objects.subscribe((cell, before, gone) => following && (gone || !onlyCounts(before, cell)) && publish())
  following = true
  publish()
  queue = yield* keyedController<WorkKey>({ name: "cells", workers: 1 })
    .watches(secrets, ({ metadata }) => [keyFor(metadata.name)])
    .watches(objects, (cell, before, gone) =>
      gone || !onlyCounts(before, cell)
        ? [cell, before].map((one) => one?.spec.secretRef && keyFor(one.spec.secretRef.name))
        : [],
    )
    .run(reconcile)
})
