package io.sinter.engine.internal.policy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UnitsTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "512MB",
        "512 MiB",
        "536870912",
        " 512mb\r\n",
        "512m",
        "0.5GB",
        "524288 KB",
        "536870912 bytes"
      })
  void sizeIsReadAsPeopleTypeIt(String text) {
    assertThat(Units.parseSize(text)).isEqualTo(536_870_912);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"", "MB", "-1MB", "1.5", "1,5GB", "512 MB each", "1e9", "512XB", "9999999999TB"})
  void sizeThatIsAmbiguousOrAbsurdIsRefused(String text) {
    assertThatThrownBy(() -> Units.parseSize(text))
        .hasMessageStartingWith("\"" + text + "\" is not a size");
  }

  @ParameterizedTest
  @ValueSource(strings = {"90m", "90 Minutes", "1h30m", "1h 30m", "1.5H", "5400s", " 5400000ms\n"})
  void durationIsReadAsPeopleTypeIt(String text) {
    assertThat(Units.parseDuration(text)).isEqualTo(Duration.ofMinutes(90));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "90", "-5m", "1 month", "1h30", "h", "9999999999999999999d"})
  void durationThatIsAmbiguousOrAbsurdIsRefused(String text) {
    assertThatThrownBy(() -> Units.parseDuration(text))
        .hasMessageStartingWith("\"" + text + "\" is not a duration");
  }

  @ParameterizedTest
  @CsvSource({
    "TRUE,true",
    "' true ',true",
    "Yes,true",
    "on,true",
    "False,false",
    "NO,false",
    "off,false"
  })
  void booleanIsReadInAnyCase(String text, boolean value) {
    assertThat(Units.parseBoolean(text)).isEqualTo(value);
  }

  @ParameterizedTest
  @ValueSource(strings = {"0s", "250ms", "45s", "1h30m", "7d"})
  void durationIsWrittenAsItIsRead(String text) {
    assertThat(Units.formatDuration(Units.parseDuration(text))).isEqualTo(text);
  }

  @ParameterizedTest
  @ValueSource(strings = {"0B", "1023B", "1KB", "1.5MB", "100GB", "2048TB"})
  void sizeIsWrittenAsItIsRead(String text) {
    assertThat(Units.formatSize(Units.parseSize(text))).isEqualTo(text);
  }

  @Test
  void longValueIsNotQuotedWhole() {
    assertThatThrownBy(() -> Units.parseCount("9".repeat(100_000))).message().hasSizeLessThan(200);
  }
}
