package io.sinter.cluster.api;

import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_NULL;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.sinter.cluster.doctor.Doctor;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Either a report for each catalog or, while the doctor is still working, its progress. */
@JsonInclude(NON_NULL)
public record DoctorResult(
    @Nullable List<Doctor.Report> catalogs, @Nullable Integer tablesExamined) {}
