// The end of the lint's precompiled header. It instantiates once what most files would each.
#pragma clang system_header

#ifdef INCLUDE_NLOHMANN_JSON_HPP_
inline std::string use_common_json_templates(const std::string& text) {
  nlohmann::json json = nlohmann::json::parse(text);
  json.push_back({{"text", json.at("text").get<std::string>()},
                  {"int", json.at("int").get<int>()},
                  {"size", json.at("size").get<std::size_t>()},
                  {"real", json.at("real").get<double>()},
                  {"flag", json.at("flag").get<bool>()},
                  {"list", json.at("list").get<std::vector<std::string>>()}});
  return json == json["other"] ? text : json.dump();
}
#endif
