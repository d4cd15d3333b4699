package io.sinter.cluster.service;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.sinter.cluster.api.DoctorResult;
import io.sinter.cluster.api.TableSelection;
import io.sinter.cluster.doctor.Doctor;
import io.sinter.cluster.member.PeriodicTasks;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;

/** Runs the doctor in the background, since a large catalog takes longer than a request may. */
public final class DoctorService {
  private static final Duration WAIT = Duration.ofSeconds(10);
  private static final Executor THREADS =
      Executors.newCachedThreadPool(PeriodicTasks.threadFactory("doctor"));

  private record Examination(
      CompletableFuture<List<Doctor.Report>> reports, AtomicInteger tables) {}

  private final TableFinder finder;
  private final Function<String, Doctor> doctors;

  /** An examination is forgotten once nobody asks about it. */
  private final Cache<TableSelection, Examination> examinations =
      Caffeine.newBuilder().expireAfterAccess(Duration.ofMinutes(1)).build();

  /** {@code doctors} makes a new doctor for the named catalog. */
  public DoctorService(TableFinder finder, Function<String, Doctor> doctors) {
    this.finder = finder;
    this.doctors = doctors;
  }

  /** Starts an examination, or joins the one of the same selection, and waits for it a while. */
  public DoctorResult examine(TableSelection selection) {
    Examination examination = examinations.get(selection, this::begin);
    try {
      List<Doctor.Report> reports = examination.reports().get(WAIT.toSeconds(), TimeUnit.SECONDS);
      examinations.asMap().remove(selection, examination);
      return new DoctorResult(reports, null);
    } catch (TimeoutException e) {
      return new DoctorResult(null, examination.tables().get());
    } catch (ExecutionException e) {
      examinations.asMap().remove(selection, examination);
      throw e.getCause() instanceof RuntimeException cause
          ? cause
          : new CompletionException(e.getCause());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new RejectedExecutionException("The server is stopping.", e);
    }
  }

  private Examination begin(TableSelection selection) {
    List<String> namespace = RequestFields.list(selection.namespace(), "namespace");
    List<String> catalogs = finder.catalogNames(selection.impliedCatalog());
    AtomicInteger tables = new AtomicInteger();
    Supplier<List<Doctor.Report>> work =
        () ->
            catalogs.stream()
                .map(name -> doctors.apply(name).examine(namespace, tables::incrementAndGet))
                .toList();
    return new Examination(CompletableFuture.supplyAsync(work, THREADS), tables);
  }
}
