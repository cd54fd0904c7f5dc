/** Objects that are taken over, stripped, orphaned or never sent. */
import { describe, expect, inject, it } from "vitest"
import {
  expectEmptyCell,
  expectEvent,
  expectNames,
  expectValues,
  heldBy,
  prepareCell,
  uidOf,
  usingConfigMaps,
  usingSecrets,
} from "../support/checks.ts"
import { base64, configMap, secret, template, workload } from "../support/manifests.ts"
import { HELD, holdWrites } from "../support/policy.ts"
import { Tenant } from "../support/tenant.ts"
import { consistently, eventually } from "../support/wait.ts"

const tenant = () => Tenant.create(inject("sandbox"))

describe.concurrent("leftovers", () => {
  it("G1: restores, and later removes, a copy that was replaced by one with no marks", async () => {
    const t = await tenant()
    await t.add(secret("db", { A: "1" }), workload("web", usingSecrets("db")))
    await t.ready("web")
    const cell = t.cell("DFW")
    await cell.request("PUT", cell.path("Secret", "db"), { metadata: { name: "db" }, data: { A: base64("edited") } })
    await expectValues(cell, "Secret", "db", { A: "1" })
    await t.project.delete("Workload", "web")
    await expectEmptyCell(t, "DFW")
  })

  it("G6: does not let an optional reference read an object that someone else made on the cell", async () => {
    const t = await tenant()
    const cell = await prepareCell(t, "DFW")
    await cell.create(secret("registry", { A: "the cell's" }))
    await t.add(workload("web", { envFrom: [{ secretRef: { name: "registry", optional: true } }] }))
    await t.until("Workload", "web", "Ready", heldBy("CompanionConflict", "registry"))
    expect(await cell.names("Pod")).toEqual([])
    await cell.delete("Secret", "registry")
    await t.ready("web")
  })

  it("G1: withdraws the sources of a template that was replaced before the cell took it", async () => {
    const t = await tenant()
    const cell = await prepareCell(t, "DFW")
    const release = await holdWrites(cell, "workloaddeployments", "web-main-dfw")
    await t.add(secret("dropped", { A: "1" }), secret("kept", { A: "2" }), workload("web", usingSecrets("dropped")))
    await t.until("Workload", "web", "Ready", heldBy("InstancesProvisioning", HELD))
    await t.setTemplate("web", usingSecrets("kept"))
    await expectNames(cell, "Secret", ["kept"])
    await release()
    await t.ready("web")
    await consistently(async () => expect(await cell.names("Secret")).toEqual(["kept"]))
  })

  it("G3, G7: says why a deployment cannot go, and lets it go once another takes its copy over", async () => {
    const t = await tenant()
    await t.add(configMap("shared", { A: "1" }), workload("one", usingConfigMaps("shared")))
    await t.ready("one")
    const release = await holdWrites(t.cell("DFW"), "configmaps", "shared", ["CREATE", "DELETE"])
    await t.project.delete("Workload", "one")
    await t.until("WorkloadDeployment", "one-main-dfw", "Available", heldBy("InstancesProvisioning", HELD))
    await t.add(workload("two", usingConfigMaps("shared")))
    await expectNames(t.project, "WorkloadDeployment", ["two-main-dfw"])
    await release()
  })

  it("G3: says that a cell refuses a rotation, though every instance runs", async () => {
    const t = await tenant()
    await t.add(configMap("config", { A: "1" }), workload("web", usingConfigMaps("config")))
    await t.ready("web")
    const release = await holdWrites(t.cell("DFW"), "configmaps", "config")
    await t.project.patch("ConfigMap", "config", { data: { A: "2" } })
    await t.until("Workload", "web", "ReferencedDataReady", heldBy("AwaitingPropagation", "DFW", HELD))
    await t.ready("web")
    await release()
    await t.until("Workload", "web", "ReferencedDataReady", { status: "True" })
  })

  it("G7: takes a fix after templates whose records are too large for the cell together", async () => {
    const t = await tenant()
    const missing = (prefix: string) =>
      usingConfigMaps(...Array.from({ length: 256 }, (_, i) => `${prefix.repeat(240)}${i}`))
    await t.add(workload("web", missing("a")))
    await t.until("Instance", "web-main-dfw-0", "Ready", { reason: "SourceNotFound" })
    await t.setTemplate("web", missing("b"))
    await t.until("Workload", "web", "Ready", heldBy("SourceNotFound", "bbb"))
    await t.setTemplate("web", {})
    await t.ready("web")
  })

  it("lets a Workload be deleted with its dependents orphaned, and its successor adopt them without a roll", async () => {
    const t = await tenant()
    const manifest = workload("web", {
      env: [{ name: "ODD", value: "<a> & é\u2028\b" }],
      metadata: { labels: { 10: "a", 9: "b" } },
    })
    await t.add(manifest)
    await t.ready("web")
    const pod = await uidOf(t.cell("DFW"), "Pod", "web-main-dfw-0")
    await t.project.request("DELETE", t.project.path("Workload", "web"), { propagationPolicy: "Orphan" })
    await expectNames(t.project, "Workload", [])
    await t.add(manifest)
    await t.ready("web")
    expect(await t.project.names("WorkloadDeployment")).toEqual(["web-main-dfw"])
    expect(await uidOf(t.cell("DFW"), "Pod", "web-main-dfw-0")).toBe(pod)
  })

  it("removes the mirror of a deployment that is deleted with its dependents orphaned", async () => {
    const t = await tenant()
    const spec = {
      workloadRef: { name: "x", uid: "x" },
      placementName: "main",
      cityCode: "DFW",
      scaleSettings: { minReplicas: 1 },
    }
    await t.add({ kind: "WorkloadDeployment", metadata: { name: "x" }, spec: { ...spec, template: template() } })
    await t.until("Instance", "x-0", "Ready", { status: "True" })
    await t.project.request("DELETE", t.project.path("WorkloadDeployment", "x"), { propagationPolicy: "Orphan" })
    await expectNames(t.project, "Instance", [])
  })

  it("G3: goes on reporting on a deployment whose annotations cannot be written", async () => {
    const t = await tenant()
    const expectErrorAnnotation = async () => {
      const { metadata } = await t.project.get("WorkloadDeployment", "web-main-dfw")
      expect(metadata.annotations).toHaveProperty(["compute.datumapis.com/referenced-data-error"])
    }
    await t.add(workload("web", usingSecrets("db")))
    await eventually(expectErrorAnnotation)
    const release = await holdWrites(t.project, "workloaddeployments", "web-main-dfw")
    await t.add(secret("db", { A: "1" }))
    await t.ready("web")
    await expectErrorAnnotation()
    await release()
  })

  it("reports envFrom keys that are not C identifiers when the Pod starts", async () => {
    const t = await tenant()
    await t.add(configMap("config", { GOOD: "1", "app.ini": "2" }), workload("web", usingConfigMaps("config")))
    const message = expect.stringContaining('the key "app.ini" from ConfigMap "config"')
    await expectEvent(t.cell("DFW"), { reason: "InvalidEnvironmentVariableNames", message })
  })
})
