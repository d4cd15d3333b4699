package io.sinter.engine.internal.policy;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LayoutSettingTest {
  private static final Schema SCHEMA =
      new Schema(
          optional(1, "id", Types.LongType.get()),
          optional(2, "price (net, €)", Types.DoubleType.get()),
          optional(
              3, "place", Types.StructType.of(optional(4, "Zip code", Types.StringType.get()))),
          optional(5, "tags", Types.ListType.ofOptional(6, Types.StringType.get())),
          optional(7, "any", Types.VariantType.get()),
          optional(8, "twin", Types.IntegerType.get()),
          optional(9, "TWIN", Types.IntegerType.get()));

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          zorder(id,twin)                   | [1, 8]
          Z-Order ( TWIN , ID )             | [9, 1]
          zorder(place.zip code, "id")      | [4, 1]
          zorder(`price (net, €)`, id)      | [2, 1]
          None                              | []
          sort                              | []
          """)
  void columnsAreFoundAsPeopleWriteThem(String layout, String ids) {
    assertThat(policy(" " + layout + "\r\n").layoutColumns(SCHEMA)).hasToString(ids);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          idd          | is not a column of the table
          Twin         | is not a column of the table
          place        | It has the type struct
          tags         | It has the type list
          tags.element | It is inside a list or a map
          any          | It has the type variant
          ID           | It is listed twice
          """)
  void unknownOrUnsortableColumnIsRefusedByName(String column, String why) {
    assertThatThrownBy(() -> policy("zorder(id, " + column + ")").validateAgainst(SCHEMA))
        .isInstanceOf(PolicyException.class)
        .hasMessageStartingWith("Cannot read sinter.layout of sales.orders: \"" + column + "\"")
        .hasMessageContaining(why);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "id",
        "zorder",
        "zorder()",
        "zorder(a,)",
        "zorder(a, ,b)",
        "zorder(a",
        "zorder(`a)",
        "zorder(day(a))",
        "zorder(a,b,c,d,e,f,g,h,i)",
        "hilbert(a,b)"
      })
  void layoutThatCannotBeReadSaysHowToWriteOne(String layout) {
    assertThatThrownBy(() -> policy(layout))
        .isInstanceOf(PolicyException.class)
        .hasMessageContaining("zorder(a,b)");
  }

  @Test
  void tablesFollowTheirSortOrderByDefault() {
    assertThat(Policy.of(List.of()).get(PolicyKeys.LAYOUT).kind())
        .isEqualTo(LayoutSetting.Kind.SORT);
  }

  private static Policy policy(String layout) {
    return Policy.of(List.of(new PolicyLayer("sales.orders", Map.of("sinter.layout", layout))));
  }
}
