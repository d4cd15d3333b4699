package io.sinter.cli;

import static com.tngtech.archunit.core.domain.JavaCall.Predicates.target;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.equivalentTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.properties.HasOwner.Predicates.With.owner;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.tngtech.archunit.ArchConfiguration;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.sinter.cli.server.Server;
import io.sinter.cli.server.StandaloneMaintenance;
import io.sinter.cluster.Node;
import io.sinter.cluster.Services;
import io.sinter.cluster.catalog.Catalogs;
import io.sinter.cluster.schedule.JobRequests;
import io.sinter.cluster.store.Store;
import io.sinter.engine.internal.plan.JobRequest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArchitectureTest {
  private static final JavaClasses SINTER = load();

  @Test
  void modulesDependOneWay() {
    layeredArchitecture()
        .consideringOnlyDependenciesInLayers()
        .layer("engine")
        .definedBy("io.sinter.engine..")
        .layer("cluster")
        .definedBy("io.sinter.cluster..")
        .layer("proxy")
        .definedBy("io.sinter.proxy..")
        .layer("cli")
        .definedBy("io.sinter.cli..")
        .whereLayer("cli")
        .mayNotBeAccessedByAnyLayer()
        .whereLayer("proxy")
        .mayOnlyBeAccessedByLayers("cli")
        .whereLayer("cluster")
        .mayOnlyBeAccessedByLayers("proxy", "cli")
        .check(SINTER);
  }

  @Test
  void packagesHaveNoCycles() {
    slices().matching("io.sinter.(**)").should().beFreeOfCycles().check(SINTER);
  }

  @Test
  void onlyThePromisedTypesOfTheEngineArePublicOutsideInternal() {
    assertThat(SINTER.that(resideInAPackage("io.sinter.engine..")))
        .filteredOn(type -> !type.getPackageName().startsWith("io.sinter.engine.internal"))
        .filteredOn(type -> type.getModifiers().contains(JavaModifier.PUBLIC))
        .extracting(JavaClass::getSimpleName)
        .containsExactlyInAnyOrder(
            "TableMaintenance",
            "RunType",
            "MaintenancePlan",
            "Preview",
            "Verdict",
            "PartitionWork",
            "Outcome",
            "Status",
            "ReasonCode",
            "Totals",
            "ErasureReport",
            "Holder",
            "Kind",
            "SizedFile");
  }

  @Test
  void noTwoClassesShareAName() {
    assertThat(SINTER)
        .filteredOn(JavaClass::isTopLevelClass)
        .extracting(JavaClass::getSimpleName)
        .doesNotHaveDuplicates();
  }

  @ParameterizedTest
  @CsvSource({
    "com.hazelcast.., io.sinter.cluster.member..",
    "org.jdbi.., io.sinter.cluster.store..",
    "org.flywaydb.., io.sinter.cluster.store..",
    "io.vertx.., io.sinter.proxy.. io.sinter.cli.server..",
    "java.sql.., io.sinter.cluster.store.. io.sinter.proxy.embedded..",
    "picocli.., io.sinter.cli io.sinter.cli.command.."
  })
  void librariesStayWhereTheyBelong(String library, String homes) {
    noClasses()
        .that()
        .resideOutsideOfPackages(homes.split(" "))
        .should()
        .dependOnClassesThat()
        .resideInAPackage(library)
        .check(SINTER);
  }

  @Test
  void onlyTheWiringUsesNode() {
    noClasses()
        .that()
        .doNotBelongToAnyOf(Node.class, Services.class, Server.class)
        .should()
        .dependOnClassesThat(equivalentTo(Node.class))
        .check(SINTER);
  }

  @Test
  void adminRoutesReachTheStoreAndTheCatalogsOnlyThroughServices() {
    noClasses()
        .that()
        .resideInAPackage("io.sinter.proxy.admin..")
        .should()
        .dependOnClassesThat()
        .belongToAnyOf(Store.class, Catalogs.class)
        .check(SINTER);
  }

  @Test
  void commandsReadRepliesAsRecords() {
    noClasses()
        .that()
        .resideInAnyPackage(
            "io.sinter.cli.command..", "io.sinter.cli.client..", "io.sinter.cli.demo..")
        .or()
        .belongToAnyOf(StandaloneMaintenance.class)
        .should()
        .dependOnClassesThat()
        .resideInAPackage("com.fasterxml.jackson.databind.node..")
        .orShould()
        .dependOnClassesThat(equivalentTo(JsonNode.class))
        .check(SINTER);
  }

  @Test
  void catalogPortNeverWaitsForTheCluster() {
    noClasses()
        .that()
        .resideInAPackage("io.sinter.proxy.catalog..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("io.sinter.cluster..")
        .check(SINTER);
  }

  @Test
  void oneClassMakesTheRequestsSoThatNoneLacksTheRefusedFiles() {
    noClasses()
        .that()
        .resideOutsideOfPackage("io.sinter.engine..")
        .and()
        .doNotBelongToAnyOf(JobRequests.class)
        .should()
        .callConstructorWhere(target(owner(equivalentTo(JobRequest.class))))
        .check(SINTER);
  }

  @Test
  void checkOfARewriteSharesNoDecoderWithIt() {
    noClasses()
        .that()
        .resideInAPackage("io.sinter.engine.internal.check..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("io.sinter.engine.internal.columnar..")
        .check(SINTER);
  }

  private static JavaClasses load() {
    ArchConfiguration.get().setResolveMissingDependenciesFromClassPath(false);
    return new ClassFileImporter()
        .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
        .importPackages(
            "io.sinter.engine", "io.sinter.cluster", "io.sinter.proxy", "io.sinter.cli");
  }
}
