// Follows the topic policy-versions, and prints each new version and the one that bots should serve.
//
//   mvn -q org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies
//   java -cp 'target/dependency/*' FollowVersions.java 127.0.0.1:9092 [TOPIC]

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.msgpack.jackson.dataformat.MessagePackFactory;

public class FollowVersions {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final ObjectMapper MSGPACK = new ObjectMapper(new MessagePackFactory());

  public static void main(String[] args) throws IOException {
    var partition = List.of(new TopicPartition(args.length > 1 ? args[1] : "policy-versions", 0));
    Map<String, Object> settings = Map.of("bootstrap.servers", args[0]);
    var bytes = new ByteArrayDeserializer();
    // No consumer group: every follower needs every version.
    try (var consumer = new KafkaConsumer<>(settings, bytes, bytes)) {
      consumer.assign(partition);
      consumer.seekToBeginning(partition);
      long highest = 0;
      while (true) {
        for (var record : consumer.poll(Duration.ofSeconds(1))) {
          JsonNode event = (record.value()[0] == '{' ? JSON : MSGPACK).readTree(record.value());
          // An event may come twice, or late. Only the highest sequence number counts.
          if (event.path("sequence").asLong() > highest) {
            highest = event.path("sequence").asLong();
            System.out.printf("version %s is %s; serve %s%n",
                event.path("version"), event.path("stage").asText(), event.path("live"));
          }
        }
      }
    }
  }
}
